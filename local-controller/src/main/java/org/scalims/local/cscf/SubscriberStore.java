package org.scalims.local.cscf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.scalims.common.Failure;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.host.Daemon;
import org.scalims.common.host.Preflight;
import org.scalims.common.host.RunDirectory;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;
import org.scalims.common.yaml.YamlFile;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisException;

/** The Redis server in which the S-CSCFs find credentials and keep registrations. */
public final class SubscriberStore {
  /** Needs no escaping in a SIP URI, and holds no separator of the keys in Redis. */
  private static final Pattern USER = Pattern.compile("[A-Za-z0-9._+-]{1,64}");

  /** How Kamailio's db_redis names a row of its subscriber table. */
  private static final String KEY_PREFIX = "subscriber:entry::";

  private static final String DAEMON = "redis";
  private static final String CONFIGURATION = "redis.conf";
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private SubscriberStore() {}

  /** Reads a YAML file of {@code user: password}. */
  public static Map<String, String> read(Path file) {
    Map<String, String> passwords = new LinkedHashMap<>();
    YamlFile.read(file)
        .entries()
        .forEach(
            (user, password) -> {
              if (!USER.matcher(user).matches()) {
                throw password.error(
                    "a user name has up to 64 ASCII letters, digits and the signs . _ + -");
              }
              passwords.put(user, password.verbatim());
            });
    return Collections.unmodifiableMap(passwords);
  }

  /**
   * Starts the store, or finds it running with its registrations, and makes its subscribers those
   * given, as passwords by user.
   */
  public static void start(
      Deployment deployment, Map<String, String> subscribers, RunDirectory siteDirectory) {
    Endpoint endpoint = endpoint(deployment);
    String password = Secret.STORE_PASSWORD.of(siteDirectory);
    findOrLaunch(endpoint, password, siteDirectory.child("store").create())
        .awaitReady("the subscriber store", PATIENCE, () -> answers(endpoint, password));
    try (Jedis redis = connect(endpoint, password)) {
      replace(redis, deployment.signalling().domain(), subscribers);
    } catch (JedisException e) {
      throw new Failure("cannot load the subscribers into Redis: " + e.getMessage(), e);
    }
  }

  /** The store as Kamailio names it, password included. */
  static String url(Deployment deployment, RunDirectory siteDirectory) {
    String password = Secret.STORE_PASSWORD.of(siteDirectory);
    return "redis://default:" + password + "@" + endpoint(deployment) + "/0";
  }

  private static Endpoint endpoint(Deployment deployment) {
    return new Endpoint(Ipv4.LOOPBACK, deployment.ports().store());
  }

  private static Daemon findOrLaunch(Endpoint endpoint, String password, RunDirectory directory) {
    // Nothing is saved: the file has the subscribers, and phones register again.
    String configuration =
        String.join(
            "\n",
            "bind " + endpoint.address(),
            "port " + endpoint.port(),
            "requirepass " + password,
            "save \"\"",
            "loglevel warning",
            "hz 1\n");
    Optional<Daemon> running = directory.daemon(DAEMON).filter(Daemon::alive);
    if (running.isPresent() && directory.read(CONFIGURATION).equals(Optional.of(configuration))) {
      return running.get();
    }
    running.ifPresent(Daemon::stop);
    Preflight.requireFreeTcp(endpoint, "the subscriber store");
    Path file = directory.write(CONFIGURATION, configuration).toAbsolutePath();
    return directory.start(DAEMON, List.of("redis-server", file.toString()));
  }

  private static Jedis connect(Endpoint endpoint, String password) {
    return new Jedis(
        new HostAndPort(endpoint.address().toString(), endpoint.port()),
        DefaultJedisClientConfig.builder()
            .password(password)
            .timeoutMillis((int) PATIENCE.toMillis())
            .build());
  }

  private static boolean answers(Endpoint endpoint, String password) {
    try (Jedis redis = connect(endpoint, password)) {
      return redis.ping().equals("PONG");
    } catch (JedisException e) {
      return false;
    }
  }

  /** Writes before it removes, so a subscriber who stays is never missing. */
  private static void replace(Jedis redis, String realm, Map<String, String> subscribers) {
    Set<String> gone = new HashSet<>(redis.keys(KEY_PREFIX + "*"));
    try (Pipeline pipeline = redis.pipelined()) {
      List<Response<Long>> writes =
          subscribers.entrySet().stream()
              .map(
                  subscriber -> {
                    String user = subscriber.getKey();
                    String ha1 = ha1(user, realm, subscriber.getValue());
                    return pipeline.hset(KEY_PREFIX + user, Map.of("username", user, "ha1", ha1));
                  })
              .toList();
      subscribers.keySet().forEach(user -> gone.remove(KEY_PREFIX + user));
      gone.forEach(pipeline::del);
      pipeline.sync();
      writes.forEach(Response::get); // throws what Redis refused
    }
  }

  /** HA1 = MD5(user:realm:password), all that digest authentication needs (RFC 2617). */
  private static String ha1(String user, String realm, String password) {
    try {
      byte[] text = String.join(":", user, realm, password).getBytes(UTF_8);
      return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(text));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has MD5", e);
    }
  }
}

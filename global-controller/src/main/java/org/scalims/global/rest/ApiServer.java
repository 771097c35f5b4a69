package org.scalims.global.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import io.javalin.util.JavalinLogger;
import java.security.MessageDigest;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.scalims.common.Failure;
import org.scalims.common.api.InstanceView;
import org.scalims.common.api.Status;
import org.scalims.common.link.Json;
import org.scalims.common.model.Endpoint;
import org.scalims.global.census.Overview;

/** Serves the routes that docs/api.md describes. */
public final class ApiServer implements AutoCloseable {
  private static final String SCHEME = "Bearer ";
  private static final int MIN_THREADS = 2;
  private static final int MAX_THREADS = 8;

  private final ObjectMapper mapper = Json.newMapper();
  private final Javalin javalin;

  /** Listens once this returns. {@code overviews} and {@code clock} are asked from any thread. */
  public ApiServer(
      Endpoint endpoint,
      Optional<String> token,
      Supplier<Overview> overviews,
      Peaks peaks,
      InstantSource clock) {
    javalin =
        Javalin.create(
            config -> {
              keepSmall(config, endpoint);
              RoutesConfig routes = config.routes;
              token.ifPresent(secret -> routes.before("/api/*", http -> guard(http, secret)));
              routes.get("/healthz", http -> answer(http, Map.of("status", "ok")));
              routes.get(
                  Status.ROUTE, http -> answer(http, overviews.get().status(clock.instant())));
              routes.get(
                  InstanceView.ROUTE,
                  http -> answer(http, overviews.get().instances(clock.instant())));
              routes.get(Peaks.ROUTE, http -> answer(http, peaks.describe()));
              routes.post(Peaks.ROUTE, http -> announce(http, peaks));
              routes.delete(Peaks.ROUTE + "/{id}", http -> withdraw(http, peaks));
            });
    try {
      javalin.start();
    } catch (JavalinException e) {
      throw new Failure("cannot use TCP " + endpoint + " for the API: " + e.getMessage(), e);
    }
  }

  /** Few threads and no banner: the controller shares its host with a whole site. */
  private static void keepSmall(JavalinConfig config, Endpoint endpoint) {
    JavalinLogger.startupInfo = false;
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.http.prefer405over404 = true;
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, MIN_THREADS);
    threads.setName("api");
    threads.setReservedThreads(0);
    config.jetty.threadPool = threads;
    config.jetty.addConnector(
        (server, http) -> {
          // No acceptor thread: the one selector accepts too.
          var connector = new ServerConnector(server, 0, 1, new HttpConnectionFactory(http));
          connector.setHost(endpoint.address().toString());
          connector.setPort(endpoint.port());
          return connector;
        });
  }

  private void announce(Context http, Peaks peaks) throws JsonProcessingException {
    // A web page can make a browser post other types to an API that has no token.
    if (!http.isJson()) {
      refuse(http, HttpStatus.UNSUPPORTED_MEDIA_TYPE, "send Content-Type: application/json");
      return;
    }
    try {
      answer(http.status(HttpStatus.CREATED), peaks.announce(http.body()));
    } catch (Failure e) {
      refuse(http, HttpStatus.BAD_REQUEST, String.valueOf(e.getMessage()));
    }
  }

  private void withdraw(Context http, Peaks peaks) throws JsonProcessingException {
    if (peaks.withdraw(http.pathParam("id"))) {
      http.status(HttpStatus.NO_CONTENT);
    } else {
      refuse(http, HttpStatus.NOT_FOUND, "no peak has this id");
    }
  }

  private void refuse(Context http, HttpStatus status, String cause)
      throws JsonProcessingException {
    answer(http.status(status), Map.of("error", cause));
  }

  private void guard(Context http, String token) throws JsonProcessingException {
    if (!bears(http.header(Header.AUTHORIZATION), token)) {
      http.header(Header.WWW_AUTHENTICATE, "Bearer");
      refuse(
          http, HttpStatus.UNAUTHORIZED, "this route needs the header Authorization: Bearer TOKEN");
      http.skipRemainingHandlers();
    }
  }

  /** The comparison's time depends only on the length of what was presented. */
  private static boolean bears(@Nullable String header, String token) {
    return header != null
        && header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
        && MessageDigest.isEqual(
            header.substring(SCHEME.length()).strip().getBytes(UTF_8), token.getBytes(UTF_8));
  }

  private void answer(Context http, Object body) throws JsonProcessingException {
    http.contentType(ContentType.APPLICATION_JSON).result(mapper.writeValueAsBytes(body));
  }

  @Override
  public void close() {
    javalin.stop();
  }
}

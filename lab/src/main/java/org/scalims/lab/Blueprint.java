package org.scalims.lab;

import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.scalims.common.Failure;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.DeploymentReader;
import org.scalims.common.deployment.DeploymentWriter;
import org.scalims.common.deployment.Global;
import org.scalims.common.deployment.NetworkFunction;
import org.scalims.common.deployment.Signalling;
import org.scalims.common.deployment.Site;
import org.scalims.common.host.Installation;
import org.scalims.common.host.Preflight;
import org.scalims.common.host.RunDirectory;

/** A deployment that has been checked for the lab, and the files that turn it into one. */
final class Blueprint {
  static final String DEPLOYMENT_FILE = "deployment.yaml";
  static final String TOKEN_FILE = "token";
  static final String PASSWORD_FILE = "password";

  /** Each site costs a JVM, a switch and its instances. */
  private static final int MAX_SITES = 16;

  private static final String SUBSCRIBERS_FILE = "subscribers.yaml";
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Deployment given;
  private final String password = secret();
  private final String subscribers;

  private Blueprint(Deployment given) {
    this.given = given;
    this.subscribers = Subscribers.file(given.signalling().subscribers(), password);
  }

  static Blueprint read(Path file) {
    Deployment given = DeploymentReader.read(file);
    if (given.sites().size() > MAX_SITES) {
      throw new Failure(
          "%s: sites: a lab holds at most %d, not %d"
              .formatted(file, MAX_SITES, given.sites().size()));
    }
    return new Blueprint(given);
  }

  /** The deployment as its file has it. */
  Deployment given() {
    return given;
  }

  /** Refuses a machine that could not run it. */
  void check(Installation installation) {
    installation.checkGraphs(given.chain());
    Map<String, String> programs = new HashMap<>(Preflight.SITE_PROGRAMS);
    programs.put("socat", "socat");
    programs.put("nice", "coreutils");
    Preflight.requirePrograms(programs);
  }

  /** Writes the deployment that the controllers read, and the secrets that it names. */
  void writeTo(RunDirectory run) {
    run.write(PASSWORD_FILE, password);
    Signalling signalling = given.signalling();
    Deployment lab =
        new Deployment(
            given.sites().stream().map(Blueprint::atLabAddress).toList(),
            given.chain().stream().map(Blueprint::enforcingCapacity).toList(),
            new Signalling(
                signalling.domain(),
                signalling.site(),
                Optional.of(run.write(SUBSCRIBERS_FILE, subscribers)),
                signalling.pCscf(),
                signalling.sCscf()),
            given.scaling(),
            given.forecasting(),
            new Global(
                given.global().site(),
                ApiRelay.inLab(given.global().api()),
                Optional.of(run.write(TOKEN_FILE, secret()))),
            given.ports(),
            given.pinnedPaths(),
            given.siteLimits(),
            given.labLinks());
    run.write(DEPLOYMENT_FILE, DeploymentWriter.write(lab));
  }

  private static Site atLabAddress(Site site) {
    return new Site(
        site.name(),
        site.id(),
        Optional.of(new Subnet(site.id()).host().address()),
        site.maxInstances(),
        site.prices());
  }

  private static NetworkFunction enforcingCapacity(NetworkFunction stage) {
    return new NetworkFunction(
        stage.id(),
        stage.capacity(),
        stage.thresholds(),
        stage.memoryLimitMb(),
        stage.graph(),
        true);
  }

  private static String secret() {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}

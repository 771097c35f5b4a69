package org.scalims.local.driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scalims.common.Failure;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.NetworkFunction;
import org.scalims.common.deployment.Site;
import org.scalims.common.host.Installation;
import org.scalims.common.host.Namespace;
import org.scalims.common.host.RunDirectory;
import org.scalims.local.cscf.Cscfs;
import org.scalims.local.fabric.Fabric;
import org.scalims.local.pool.InstanceSpec;

/** The command that runs each kind of instance, and the sign that it is ready. */
public final class Recipes {
  private final Deployment deployment;
  private final Site site;
  private final Installation installation;
  private final Namespace switchNamespace;
  private final Cscfs cscfs;

  public Recipes(
      Deployment deployment,
      Site site,
      Installation installation,
      Namespace switchNamespace,
      Cscfs cscfs) {
    this.deployment = deployment;
    this.site = site;
    this.installation = installation;
    this.switchNamespace = switchNamespace;
    this.cscfs = cscfs;
  }

  Optional<NetworkFunction> function(InstanceSpec instance) {
    return deployment.functionsOf(site.id()).stream()
        .filter(function -> function.id().equals(instance.function()))
        .findFirst();
  }

  String cgroupName(InstanceSpec instance) {
    return "scalims-site"
        + site.id().number()
        + "-"
        + instance.function()
        + "-"
        + instance.serial();
  }

  /**
   * Beside the instances' directories, since a socket's name is short and an instance's id may not
   * be.
   */
  static Path controlSocket(InstanceSpec instance, RunDirectory directory) {
    return directory.path().resolveSibling("slot" + instance.slot() + ".sock");
  }

  List<String> command(InstanceSpec instance, RunDirectory directory) {
    if (!instance.function().carriesMedia()) {
      return cscfs.prepare(
          instance.function(), deployment.ports().sip() + instance.slot(), directory);
    }
    Path socket = controlSocket(instance, directory);
    try {
      Files.deleteIfExists(socket);
    } catch (IOException e) {
      throw Failure.cannot("remove " + socket, e);
    }
    NetworkFunction stage = function(instance).orElseThrow();
    List<String> command =
        new ArrayList<>(
            List.of(
                installation.dataPlane().toString(),
                "run",
                installation.graph(stage).toString(),
                "--port",
                Fabric.instanceEnd(instance.slot()),
                "--control",
                socket.toString()));
    if (stage.enforceCapacity()) {
      command.addAll(List.of("--capacity-pps", Long.toString(Math.round(stage.capacity()))));
    }
    return switchNamespace.enter(command);
  }

  static boolean ready(InstanceSpec instance, RunDirectory directory) {
    return instance.function().carriesMedia()
        ? Files.exists(controlSocket(instance, directory))
        : Cscfs.stats(directory).isPresent();
  }
}

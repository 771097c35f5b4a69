package org.scalims.cli;

import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import org.scalims.common.api.ApiClient;
import org.scalims.common.api.TokenFile;
import org.scalims.lab.Lab;
import org.scalims.lab.RunningLab;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Show the sites, their instances and the paths.",
    footer = "  scalims status --api http://127.0.0.1:8080 --token-file /etc/scalims/token")
final class StatusCommand implements Runnable {
  private static final String USUAL_API = "http://127.0.0.1:8080";

  @Option(names = "--json", description = "Print the API's own answer.")
  boolean json;

  @Option(
      names = "--api",
      paramLabel = "URL",
      description = "The global controller (default: the lab's, else " + USUAL_API + ").")
  Optional<URI> api = Optional.empty();

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "Holds the API's token (default: the lab's, for the lab's API).")
  Optional<Path> tokenFile = Optional.empty();

  @Override
  public void run() {
    Optional<RunningLab> lab = Lab.find();
    URI url = api.or(() -> lab.map(RunningLab::apiUrl)).orElse(URI.create(USUAL_API));
    // The lab's token goes to the lab alone.
    Optional<String> labToken =
        lab.filter(running -> running.apiUrl().resolve("/").equals(url.resolve("/")))
            .map(RunningLab::token);
    ApiClient client = new ApiClient(url, tokenFile.map(TokenFile::read).or(() -> labToken));
    System.out.print(json ? client.statusJson().strip() + "\n" : StatusText.of(client.status()));
  }
}

package org.scalims.cli;

import java.util.Objects;
import java.util.stream.Collectors;
import org.scalims.common.Failure;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code scalims} command. Whatever goes wrong, its last line on stderr says what. */
@Command(
    name = "scalims",
    description = "A voice service whose media chains scale themselves across cloud regions.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    footerHeading = "%nExample:%n",
    footer = "  sudo scalims demo",
    subcommands = {
      DemoCommand.class,
      LabCommand.class,
      CallsCommand.class,
      StatusCommand.class,
      GlobalCommand.class,
      LocalCommand.class,
      NfCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((error, arguments) -> misused(error))
        .setExecutionExceptionHandler((error, command, parsed) -> failed(error, command));
  }

  private static int misused(ParameterException error) {
    CommandLine command = error.getCommandLine();
    String advice = "see " + command.getCommandSpec().qualifiedName() + " --help";
    if (error instanceof UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      advice = "did you mean " + unmatched.getSuggestions().get(0) + "? If not, " + advice;
    }
    complain(command, error.getMessage() + "; " + advice);
    return ExitCode.USAGE;
  }

  private static int failed(Exception error, CommandLine command) {
    if (error instanceof Failure) {
      complain(command, String.valueOf(error.getMessage()));
    } else {
      // Not the user's doing, and whoever mends it needs the trace.
      error.printStackTrace(command.getErr());
      complain(command, "internal error: " + error);
    }
    return ExitCode.SOFTWARE;
  }

  /** On one line, even if the message quotes a file name that holds a line break. */
  private static void complain(CommandLine command, String message) {
    command
        .getErr()
        .println(
            message
                .codePoints()
                .mapToObj(c -> Character.isISOControl(c) ? " " : Character.toString(c))
                .collect(Collectors.joining("", "scalims: ", "")));
    command.getErr().flush();
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"scalims " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}

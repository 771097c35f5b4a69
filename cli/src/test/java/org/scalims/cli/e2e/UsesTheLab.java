package org.scalims.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives a test class the machine's lab and takes it down afterwards. A lab that was there before is
 * someone's work, and fails the class instead. A failed test's logs go to target/lab-logs.
 */
final class UsesTheLab implements BeforeAllCallback, AfterTestExecutionCallback {
  @Override
  public void beforeAll(ExtensionContext context) {
    assertThat(new UnixSystem().getUid()).as("the user id: these tests need root").isZero();
    assertThat(Host.RUN_DIRECTORY)
        .as("a lab from before the tests; end it with scalims lab down")
        .doesNotExist();
    AutoCloseable down = () -> Scalims.run("lab", "down").succeeded();
    context.getStore(ExtensionContext.Namespace.GLOBAL).put(UsesTheLab.class, down);
  }

  @Override
  public void afterTestExecution(ExtensionContext context) throws Exception {
    if (context.getExecutionException().isPresent() && Files.exists(Host.RUN_DIRECTORY)) {
      Path saved =
          Scalims.HOME.resolve("cli/target/lab-logs/" + context.getRequiredTestMethod().getName());
      new ProcessBuilder(
              "find",
              ".",
              "-name",
              "*.log",
              "-exec",
              "cp",
              "--parents",
              "-t",
              Files.createDirectories(saved).toString(),
              "{}",
              "+")
          .directory(Host.RUN_DIRECTORY.toFile())
          .start()
          .waitFor();
    }
  }
}

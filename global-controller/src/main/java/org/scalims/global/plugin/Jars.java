package org.scalims.global.plugin;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.jar.JarFile;
import org.scalims.common.Failure;

/** Finds a plug-in in a jar, by {@link ServiceLoader}. */
final class Jars {
  private Jars() {}

  /** Makes instances of the one implementation that the jar offers. */
  static <T> Supplier<T> offer(Path jar, Class<T> service) {
    try {
      new JarFile(jar.toFile()).close();
      // The loader is left open: its classes live as long as anything calls them.
      ClassLoader loader =
          new URLClassLoader(new URL[] {jar.toUri().toURL()}, service.getClassLoader());
      List<ServiceLoader.Provider<T>> offered =
          ServiceLoader.load(service, loader).stream().toList();
      if (offered.size() != 1) {
        throw new Failure(
            "%s: META-INF/services/%s must name one class, and names %s"
                .formatted(jar, service.getName(), offered.size()));
      }
      return offered.get(0);
    } catch (IOException e) {
      throw Failure.cannot("read the jar " + jar, e);
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new Failure(jar + ": " + e.getMessage(), e);
    }
  }
}

package org.scalims.common.deployment;

import java.nio.file.Path;
import java.util.List;

/** Which planner or forecaster to use. */
public sealed interface Algorithm {
  BuiltIn PACKING = new BuiltIn("packing");
  BuiltIn THESIS = new BuiltIn("thesis");
  BuiltIn ADAPTIVE = new BuiltIn("adaptive");
  BuiltIn AR1 = new BuiltIn("ar1");

  record BuiltIn(String name) implements Algorithm {}

  /** The one implementation that a jar offers as a service. */
  record Jar(Path file) implements Algorithm {}

  /** An outside process that speaks JSON lines. It runs in {@code directory}, through no shell. */
  record Program(List<String> command, Path directory) implements Algorithm {}
}

package org.scalims.cli;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void controllersAndGeneratorNeverDependOnEachOther() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("common")
        .definedBy("org.scalims.common..")
        .layer("global")
        .definedBy("org.scalims.global..")
        .layer("local")
        .definedBy("org.scalims.local..")
        .layer("traffic")
        .definedBy("org.scalims.traffic..")
        .layer("lab")
        .definedBy("org.scalims.lab..")
        .layer("simulator")
        .definedBy("org.scalims.simulator..")
        .whereLayer("simulator")
        .mayOnlyAccessLayers("common", "global", "local", "traffic")
        .whereLayer("common")
        .mayNotAccessAnyLayer()
        .whereLayer("global")
        .mayOnlyAccessLayers("common")
        .whereLayer("local")
        .mayOnlyAccessLayers("common")
        .whereLayer("traffic")
        .mayOnlyAccessLayers("common")
        .whereLayer("lab")
        .mayOnlyAccessLayers("common", "traffic")
        .check(
            new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("org.scalims"));
  }
}

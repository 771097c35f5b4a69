package org.scalims.lab;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.scalims.common.deployment.DeploymentReader;
import org.scalims.common.yaml.YamlFile;

class WanTest {
  @Test
  void everyTwoSitesHaveALinkWhetherListedOrNot() {
    String deployment =
        """
        sites: [{name: a, id: 1}, {name: b, id: 20}, {name: c, id: 3}]
        lab:
          links: [{between: [b, a], delay: 108.5ms, jitter: 1s, loss: 0.1%}]
        """;

    assertThat(Wan.graph(DeploymentReader.read(YamlFile.parse("", deployment))))
        .isEqualTo(
            """
            FromPort(0) -> Wan(
              198.18.20.0/24 198.18.1.0/24 delay 108.5ms jitter 1000ms loss 0.1%,
              198.18.1.0/24 198.18.3.0/24 delay 0ms jitter 0ms loss 0%,
              198.18.20.0/24 198.18.3.0/24 delay 0ms jitter 0ms loss 0%
            ) -> EtherMirror -> ToPort(0);
            """);
  }
}

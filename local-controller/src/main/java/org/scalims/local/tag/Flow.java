package org.scalims.local.tag;

import java.util.List;
import org.scalims.common.model.ChainPath;

/**
 * All that the sites on a path are told of a flow.
 *
 * @param codecs those that the receiving phone accepts; empty until they are known
 */
public record Flow(Label label, ChainPath path, List<String> codecs) {
  public FlowId id() {
    return label.flow();
  }
}

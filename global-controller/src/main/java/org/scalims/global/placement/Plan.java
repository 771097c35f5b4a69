package org.scalims.global.placement;

import java.util.List;
import java.util.Map;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.SiteId;

/**
 * A planner's answer.
 *
 * @param instances for each site of the problem, the count of each stage's instances
 * @param paths one for each demand
 */
public record Plan(
    Map<SiteId, Map<FunctionId, Integer>> instances,
    List<ChainPath> paths,
    List<Shortfall> shortfalls) {}

package org.scalims.global.placement;

/** Decides the media instances and the paths of the next interval. */
public interface Planner {
  /**
   * In the plan, every site has at least the minimum of each stage and no more than its limit in
   * all. Every path is loop-free; a fixed one is unchanged, and any other has its stages in the
   * problem's sites, among those that its pair allows. A bound that is missed and load that is not
   * covered are each a {@link Shortfall}.
   */
  Plan plan(Problem problem);
}

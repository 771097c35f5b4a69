package org.scalims.plugin;

/** Decides the instances and paths of the next interval. One thread calls it, once a round. */
public interface SnapshotPlanner {
  Placement plan(Snapshot snapshot);
}

package org.scalims.local.pool;

import java.util.List;

/**
 * How many more flows each stage of a site can take.
 *
 * @param working on the instances that take new flows now
 * @param possible with the warm ones too, and those that could start while a phone rings
 * @param reserve what a flow that has a choice should leave, for the calls within the site, which
 *     have none
 */
public record Room(List<Integer> working, List<Integer> possible, int reserve) {}

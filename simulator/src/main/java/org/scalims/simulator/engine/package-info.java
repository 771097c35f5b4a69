/**
 * Both controllers' own scaling logic, call by call on a virtual clock, and the policies it is
 * compared with. No file, socket or real clock.
 */
@NullMarked
package org.scalims.simulator.engine;

import org.jspecify.annotations.NullMarked;

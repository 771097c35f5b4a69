/** The {@code scalims} command: argument parsing, wiring and printing. May use every module. */
@NullMarked
package org.scalims.cli;

import org.jspecify.annotations.NullMarked;

/**
 * Several sites on one machine, in network namespaces with no route out, and the demo that runs on
 * them. Uses {@code common} and the call generator; it runs the controllers as programs and never
 * links to them. docs/lab.md describes it.
 */
@NullMarked
package org.scalims.lab;

import org.jspecify.annotations.NullMarked;

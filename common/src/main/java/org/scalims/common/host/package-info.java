/**
 * The machine: programs, long-lived processes, network namespaces and cgroups. For adapters only;
 * decisions never use it.
 */
@NullMarked
package org.scalims.common.host;

import org.jspecify.annotations.NullMarked;

/**
 * The deployment file, which both controllers and the lab read: its values, its reader and its
 * writer.
 */
@NullMarked
package org.scalims.common.deployment;

import org.jspecify.annotations.NullMarked;

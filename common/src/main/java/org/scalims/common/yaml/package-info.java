/**
 * Reads the YAML files that users write, with errors that name the file, the line and the field.
 */
@NullMarked
package org.scalims.common.yaml;

import org.jspecify.annotations.NullMarked;

/**
 * The global controller's REST API: its answers, its token and a blocking client. Uses the model,
 * Jackson and the JDK. docs/api.md describes the routes.
 */
@NullMarked
package org.scalims.common.api;

import org.jspecify.annotations.NullMarked;

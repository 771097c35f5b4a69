/**
 * What every ScalIMS program shares. All Java packages of ScalIMS are internal: its public surface
 * is its commands, routes and file formats.
 */
@NullMarked
package org.scalims.common;

import org.jspecify.annotations.NullMarked;

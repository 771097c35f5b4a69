/** The REST API, on Javalin. Its threads read immutable overviews and nothing else. */
@NullMarked
package org.scalims.global.rest;

import org.jspecify.annotations.NullMarked;

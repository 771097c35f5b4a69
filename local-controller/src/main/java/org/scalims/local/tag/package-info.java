/** What a packet carries across sites: its tag and its flow id. Values only. */
@NullMarked
package org.scalims.local.tag;

import org.jspecify.annotations.NullMarked;

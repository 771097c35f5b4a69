/**
 * Drives the real {@code ./scalims} as a user would, and uses none of the product's classes. Needs
 * root; run with {@code mvn verify -Pe2e}.
 */
package org.scalims.cli.e2e;

package org.scalims.common.deployment;

import java.nio.file.Path;
import java.util.Optional;
import org.scalims.common.model.SiteId;

/**
 * The SIP service.
 *
 * @param site where the S-CSCFs and their store run
 * @param subscribers a YAML file of {@code user: password}
 */
public record Signalling(
    String domain,
    SiteId site,
    Optional<Path> subscribers,
    NetworkFunction pCscf,
    NetworkFunction sCscf) {}

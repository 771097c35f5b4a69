package org.scalims.local.cscf;

import java.security.SecureRandom;
import java.util.HexFormat;
import org.scalims.common.host.RunDirectory;

/** A site's generated secrets. They stay on disk, since their users outlive the controller. */
enum Secret {
  STORE_PASSWORD("store-password"),
  NONCE_KEY("nonce-key");

  private static final int BYTES = 24;

  private final String file;

  Secret(String file) {
    this.file = file;
  }

  /** The secret in hexadecimal digits, made at its first use. */
  synchronized String of(RunDirectory siteDirectory) {
    RunDirectory secrets = siteDirectory.child("cscf-secrets").create();
    return secrets
        .read(file)
        .orElseGet(
            () -> {
              byte[] random = new byte[BYTES];
              new SecureRandom().nextBytes(random);
              String secret = HexFormat.of().formatHex(random);
              secrets.write(file, secret);
              return secret;
            });
  }
}

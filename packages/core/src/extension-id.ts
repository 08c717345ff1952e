/** The reference extension. Its manifest key gives it the same id wherever it is loaded from. */
export const REFERENCE_EXTENSION = {
  id: 'fpdhdfoihbjlcagidfjedmnpenckekcj',
  key: 'MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA5vNlwzGDttODomHAQD4fK2d1/gDTVy5GAS5cQ7Xwim7Ztoijix0px7AkvFgvQjpKn+RysNytnOHH0ifmNL31Aj32KS/4S7CgqjuGDsihB/yQz+LIHl4IIZT30Np2+C+2OWTiLElbyb+VeGyHgzpTYxH6wdwq5jbNkdMgi4Ll6dCj2BM0IujcNqh3Xc2TK04q4nwc2v7h8KKj9HXCe9+fVfq2kaJc6DWicGHBAIAQOy5Kkuha/1H+fb0KOI9+8Pr5SFPn/lh/vAuwRYNMmpUp2IvT8HcyhZKEzW3YmyUfdxZbBbD7jcy01Xi3UvIWAEd3QIrWe9St9uke4fPKosonzwIDAQAB',
} as const;

/** The native messaging host name for an extension. Each has a host manifest of its own, naming only its id. */
export function nativeHostName(extensionId: string): string {
  return `dev.genkan.${extensionId}`;
}

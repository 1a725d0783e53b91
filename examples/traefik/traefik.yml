# Guards every path that starts with /sensitive. Start Traefik in this directory, with
# TACTUS_API_KEY set. docs/proxies.md says what the app must do.

global:
  checkNewVersion: false
  sendAnonymousUsage: false

entryPoints:
  site:
    address: 127.0.0.1:8000 # In production: ":443", with TLS.
    http:
      # Or Traefik and the app could disagree on whether /static/..%2Fsensitive is guarded.
      encodedCharacters:
        allowEncodedSlash: false
  # Only Traefik itself may reach this one, which adds the key. See routes.yml.
  checks:
    address: 127.0.0.1:8001
    forwardedHeaders:
      trustedIPs: [127.0.0.1] # so that X-Forwarded-Uri is kept

providers:
  file:
    filename: routes.yml

http:
  services:
    app:
      loadBalancer:
        servers: [url: "http://127.0.0.1:3000"]
    tactus:
      loadBalancer:
        servers: [url: "http://127.0.0.1:8080"]

  routers:
    open:
      entryPoints: [site]
      rule: PathPrefix(`/`)
      priority: 1
      service: app

    # Browsers reach these two paths of Tactus, and no others.
    collector:
      entryPoints: [site]
      rule: Path(`/tactus/tactus.js`) || Path(`/tactus/v1/events`)
      middlewares: [strip-tactus]
      service: tactus

    # The level of each path. One that is not listed gets the highest. That match
    # ignores case, as some apps do.
    high:
      entryPoints: [site]
      rule: PathRegexp(`(?i)^/sensitive`)
      priority: 2
      middlewares: [whoami, high]
      service: app
    normal:
      entryPoints: [site]
      rule: Path(`/sensitive/publish`) || Path(`/sensitive/address`)
      middlewares: [whoami, normal]
      service: app
    low:
      entryPoints: [site]
      rule: Path(`/sensitive/archive`)
      middlewares: [whoami, low]
      service: app

    # forwardAuth cannot add a header to its own request alone, and a key that was
    # added to the visitor's would go on to the app. So it calls this router.
    checks:
      entryPoints: [checks]
      rule: PathPrefix(`/v1/auth/`)
      middlewares: [add-key]
      service: tactus

  middlewares:
    # First the app says who is signed in. A visitor's own header of that name is dropped.
    whoami:
      forwardAuth:
        address: http://127.0.0.1:3000/whoami/
        authResponseHeaders: [X-Tactus-Account]
        trustForwardHeader: false

    # Then Tactus says whether the cookie's session is that account's, and the request is allowed.
    low:
      forwardAuth: &check
        address: http://127.0.0.1:8001/v1/auth/low
        authRequestHeaders: [Cookie, X-Tactus-Account, X-Tactus-Proof]
        preserveLocationHeader: true
        trustForwardHeader: false
    normal:
      forwardAuth:
        <<: *check
        address: http://127.0.0.1:8001/v1/auth/normal
    high:
      forwardAuth:
        <<: *check
        address: http://127.0.0.1:8001/v1/auth/high

    add-key:
      headers:
        customRequestHeaders:
          Authorization: 'Bearer {{ env "TACTUS_API_KEY" }}'
          X-Tactus-Challenge: /challenge
    strip-tactus:
      stripPrefix:
        prefixes: [/tactus]

# Guards every path that starts with /sensitive. Replace KEY with a backend's key, and let
# only Envoy's user read the file. docs/proxies.md says what the app must do, and how far
# this recipe has been tested.

static_resources:
  listeners:
    - address:
        socket_address: {address: 127.0.0.1, port_value: 8000} # In production: 443, with TLS.
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: site

                # Without these, Envoy and the app could disagree on whether
                # /sensitive/%2e%2e/page is guarded, and at which level.
                normalize_path: true
                merge_slashes: true
                path_with_escaped_slashes_action: REJECT_REQUEST

                early_header_mutation_extensions:
                  - name: drop-claimed-account
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation
                      mutations: [remove: x-tactus-account]

                # Every filter runs, except those that a route skips.
                route_config:
                  virtual_hosts:
                    - name: site
                      domains: ["*"]
                      routes:
                        # The level of each path. One that is not listed gets the highest.
                        - match: {path: /sensitive/archive}
                          route: {cluster: app}
                          typed_per_filter_config:
                            normal: &skip
                              "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute
                              disabled: true
                            high: *skip
                        - match: {safe_regex: {regex: /sensitive/(publish|address)}}
                          route: {cluster: app}
                          typed_per_filter_config: {low: *skip, high: *skip}
                        - match: {prefix: /sensitive, case_sensitive: false}
                          route: {cluster: app}
                          typed_per_filter_config: {low: *skip, normal: *skip}

                        # Browsers reach these two paths of Tactus, and no others.
                        - match: {path: /tactus/tactus.js}
                          route: {cluster: tactus, prefix_rewrite: /tactus.js}
                          typed_per_filter_config: &open {whoami: *skip, low: *skip, normal: *skip, high: *skip}
                        - match: {path: /tactus/v1/events}
                          route: {cluster: tactus, prefix_rewrite: /v1/events}
                          typed_per_filter_config: *open

                        - match: {prefix: /}
                          route: {cluster: app}
                          typed_per_filter_config: *open

                http_filters:
                  # First the app says who is signed in.
                  - name: whoami
                    typed_config:
                      "@type": &ext_authz type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      status_on_error: &unavailable {code: ServiceUnavailable}
                      allowed_headers: {patterns: [exact: cookie]}
                      http_service:
                        server_uri: {uri: "http://app", cluster: app, timeout: 5s}
                        path_prefix: /whoami
                        authorization_response:
                          allowed_upstream_headers: {patterns: [exact: x-tactus-account]}

                  # Then Tactus says whether the cookie's session is that account's, and the request is allowed.
                  - name: low
                    typed_config:
                      "@type": *ext_authz
                      status_on_error: *unavailable
                      allowed_headers: &headers {patterns: [exact: cookie, exact: x-tactus-account, exact: x-tactus-proof]}
                      http_service:
                        server_uri: &tactus {uri: "http://tactus", cluster: tactus, timeout: 5s}
                        path_prefix: /v1/auth/low
                        authorization_request: &request
                          headers_to_add:
                            - {key: authorization, value: Bearer KEY}
                            - {key: x-tactus-challenge, value: /challenge}
                  - name: normal
                    typed_config:
                      "@type": *ext_authz
                      status_on_error: *unavailable
                      allowed_headers: *headers
                      http_service: {server_uri: *tactus, path_prefix: /v1/auth/normal, authorization_request: *request}
                  - name: high
                    typed_config:
                      "@type": *ext_authz
                      status_on_error: *unavailable
                      allowed_headers: *headers
                      http_service: {server_uri: *tactus, path_prefix: /v1/auth/high, authorization_request: *request}

                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

  clusters:
    - name: app
      load_assignment:
        cluster_name: app
        endpoints: [lb_endpoints: [endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 3000}}}]]
    - name: tactus
      load_assignment:
        cluster_name: tactus
        endpoints: [lb_endpoints: [endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 8080}}}]]

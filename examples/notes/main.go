// Command notes is a small site that Tactus protects. Visitors publish notes, read
// them and change their details, once Tactus or a one-time code has vouched for them.
//
// The calls to Tactus are all in tactus.go, and actions.go gives each action its
// level. The rest stands in for what a real site has already.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/tactus-auth/tactus/client"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:3000", "address to listen on")
	service := flag.String("tactus", "http://127.0.0.1:8080", "URL at which this server reaches Tactus")
	collector := flag.String("collector", "http://127.0.0.1:8080/tactus.js", "URL or path from which browsers load the collector")
	proxied := flag.Bool("behind-proxy", false, "leave the checks to a proxy, which must then be the only way in")
	flag.Parse()
	log.Fatal(serve(*listen, *service, *collector, *proxied))
}

func serve(address, service, collector string, proxied bool) error {
	key := os.Getenv("TACTUS_API_KEY")
	if key == "" {
		return errors.New("set TACTUS_API_KEY to the key that tactus serve accepts")
	}
	collectorURL, err := url.Parse(collector)
	if err != nil {
		return fmt.Errorf("-collector: %w", err)
	}
	s := newSite(client.New(service, key), collectorURL, proxied)
	s.tactus.HTTP.Timeout = 5 * time.Second // a visitor is waiting

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Printf("listening on http://%s", listener.Addr())
	server := &http.Server{Handler: s.handler(), ReadTimeout: 30 * time.Second, WriteTimeout: 30 * time.Second}
	return server.Serve(listener)
}

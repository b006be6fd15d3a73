// A stand-in for the kubelet and its container runtime. The streaming protocols are served by Kubernetes' own
// code; a "container" is a process on this machine, and a pod's ports are those of loopback.
//
// Usage: kubelet <certificate> <key> <client CA>. It prints its port, and ends when its standard input does.
package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	protocols "k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/kubelet/pkg/cri/streaming/portforward"
	"k8s.io/kubelet/pkg/cri/streaming/remotecommand"
)

const (
	idleTimeout     = time.Hour
	creationTimeout = protocols.DefaultStreamCreationTimeout
)

func main() {
	listener := must(tls.Listen("tcp", "127.0.0.1:0", tlsConfig(os.Args[1], os.Args[2], os.Args[3])))
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	http.HandleFunc("/exec/{namespace}/{pod}/{container}", serveExec)
	http.HandleFunc("/attach/{namespace}/{pod}/{container}", serveAttach)
	http.HandleFunc("/portForward/{namespace}/{pod}", servePortForward)
	http.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") })
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	must(io.Copy(io.Discard, os.Stdin))
}

// It runs any command, so only the holder of a certificate from the test's own authority may call it.
func tlsConfig(certFile, keyFile, clientCAFile string) *tls.Config {
	clientCAs := x509.NewCertPool()
	clientCAs.AppendCertsFromPEM(must(os.ReadFile(clientCAFile)))
	return &tls.Config{
		Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(certFile, keyFile))},
		ClientAuth:   tls.RequireAndVerifyClientCert,
		ClientCAs:    clientCAs,
	}
}

func serveExec(w http.ResponseWriter, r *http.Request) {
	options, err := remotecommand.NewOptions(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	remotecommand.ServeExec(w, r, runtime{}, r.PathValue("pod"), "", r.PathValue("container"),
		r.URL.Query()["command"], options, idleTimeout, creationTimeout, protocols.SupportedStreamingProtocols)
}

func serveAttach(w http.ResponseWriter, r *http.Request) {
	options, err := remotecommand.NewOptions(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	remotecommand.ServeAttach(w, r, runtime{}, r.PathValue("pod"), "", r.PathValue("container"),
		options, idleTimeout, creationTimeout, protocols.SupportedStreamingProtocols)
}

func servePortForward(w http.ResponseWriter, r *http.Request) {
	options, err := portforward.NewV4Options(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	portforward.ServePortForward(w, r, runtime{}, r.PathValue("pod"), "", options,
		idleTimeout, creationTimeout, portforward.SupportedProtocols)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

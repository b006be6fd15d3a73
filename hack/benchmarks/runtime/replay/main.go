// Replays prepared objects as lists and watches. It is in Go so that it frames its answers as kube-apiserver
// does: the size of chunks, HTTP/2 frames and TLS records decides much of what a client pays for an event.
package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// kube-apiserver compresses lists above this size, at level 1, and never a watch.
const smallestCompressed = 128 * 1024

type replay struct {
	metav1.TypeMeta
	objects, sorted, changes [][]byte
	protobuf                 podProtobuf
	// Every answer is built once, so that later clients have the machine to themselves.
	answers map[string][][]byte
	lock    sync.Mutex
}

// Takes a folder of inputs, an apiVersion and a kind. Prints its URL, and serves until its standard input closes.
func main() {
	file := func(name string) string { return filepath.Join(os.Args[1], name) }
	objects := lines(file("objects"))
	handler := &replay{
		TypeMeta: metav1.TypeMeta{APIVersion: os.Args[2], Kind: os.Args[3]},
		objects:  objects, sorted: sortedByKey(objects), changes: lines(file("changes")),
		protobuf: podProtobuf{map[*byte][]byte{}}, answers: map[string][][]byte{},
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	// A client that has its figures leaves without a goodbye, which is not worth a log line.
	server := http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { log.Fatal(server.ServeTLS(listener, file("cert.pem"), file("key.pem"))) }()
	fmt.Printf("https://%s\n", listener.Addr())
	must(io.Copy(io.Discard, os.Stdin))
}

// The token is "streamed", "paged" or "whole". The last two refuse streaming lists, and "whole" ignores limit too.
// "filtering" is "streamed", and applies the shardSelector, which the others ignore.
// "endless" is "streamed", and then repeats the changes for as long as the client reads.
func (r *replay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	listing := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	query := request.URL.Query()
	wantsStream := query.Get("sendInitialEvents") == "true"
	if wantsStream && (listing == "paged" || listing == "whole") {
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprint(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","reason":"Invalid","code":422}`)
		return
	}
	var format encoding = jsonEncoding{r.TypeMeta}
	if r.Kind == "Pod" && strings.HasPrefix(request.Header.Get("Accept"), runtime.ContentTypeProtobuf) {
		format = r.protobuf
	}
	w.Header().Set("Content-Type", format.contentType(query.Has("watch")))
	if !query.Has("watch") {
		r.list(w, request, format, listing != "whole")
		return
	}
	if wantsStream {
		const end = `{"apiVersion":%q,"kind":%q,"metadata":{"annotations":{"k8s.io/initial-events-end":"true"},"resourceVersion":"%d"}}`
		selector := ""
		if listing == "filtering" {
			selector = query.Get("shardSelector")
		}
		r.send(w, format, "ADDED", selector, r.objects...)
		r.send(w, format, "BOOKMARK", "", fmt.Appendf(nil, end, r.APIVersion, r.Kind, len(r.objects)))
	}
	for len(r.changes) > 0 && request.Context().Err() == nil {
		r.send(w, format, "MODIFIED", "", r.changes...)
		if listing != "endless" {
			break
		}
	}
	<-request.Context().Done()
}

func (r *replay) answer(format encoding, key string, build func() [][]byte) [][]byte {
	r.lock.Lock()
	defer r.lock.Unlock()
	key += format.contentType(false)
	if r.answers[key] == nil {
		r.answers[key] = build()
	}
	return r.answers[key]
}

// send writes each event in one call and flushes once none is waiting, as kube-apiserver does.
func (r *replay) send(w http.ResponseWriter, format encoding, eventType, shardSelector string, objects ...[]byte) {
	events := r.answer(format, eventType+shardSelector, func() (events [][]byte) {
		for _, object := range inShard(objects, shardSelector) {
			events = append(events, format.event(eventType, object))
		}
		return events
	})
	for _, event := range events {
		if _, err := w.Write(event); err != nil {
			return
		}
	}
	w.(http.Flusher).Flush()
}

func (r *replay) list(w http.ResponseWriter, request *http.Request, format encoding, honoursLimit bool) {
	query := request.URL.Query()
	start, _ := strconv.Atoi(query.Get("continue"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	stop := len(r.sorted)
	// As from a watch cache, a list at version 0 comes whole.
	if limit > 0 && honoursLimit && query.Get("resourceVersion") != "0" {
		stop = min(start+limit, stop)
	}
	compress := strings.Contains(request.Header.Get("Accept-Encoding"), "gzip") &&
		(stop-start)*len(r.sorted[0]) > smallestCompressed
	if compress {
		w.Header().Set("Content-Encoding", "gzip")
	}
	w.Write(r.answer(format, fmt.Sprint(start, stop, compress), func() [][]byte {
		metadata := metav1.ListMeta{ResourceVersion: strconv.Itoa(len(r.sorted))}
		if stop < len(r.sorted) {
			metadata.Continue = strconv.Itoa(stop)
		}
		page := format.list(r.sorted[start:stop], metadata)
		if compress {
			page = compressed(page)
		}
		return [][]byte{page}
	})[0])
}

func compressed(page []byte) []byte {
	var result bytes.Buffer
	writer := must(gzip.NewWriterLevel(&result, gzip.BestSpeed))
	must(writer.Write(page))
	check(writer.Close())
	return result.Bytes()
}

// In every sample, the object's own name and namespace are the first that stand this close.
var keyFields = regexp.MustCompile(`"name":"([^"]+)",(?:"generateName":"[^"]+",)?"namespace":"([^"]+)"`)

func sortedByKey(objects [][]byte) [][]byte {
	keys := map[*byte]string{}
	for _, object := range objects {
		match := keyFields.FindSubmatch(object)
		keys[&object[0]] = fmt.Sprintf("%s/%s", match[2], match[1])
	}
	return slices.SortedFunc(slices.Values(objects), func(a, b []byte) int {
		return strings.Compare(keys[&a[0]], keys[&b[0]])
	})
}

func lines(path string) [][]byte {
	return slices.DeleteFunc(bytes.Split(must(os.ReadFile(path)), []byte("\n")), func(line []byte) bool {
		return len(line) == 0
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// An encoding turns objects, which are kept as JSON, into what a client asked for.
type encoding interface {
	contentType(isWatch bool) string
	event(eventType string, object []byte) []byte
	list(objects [][]byte, metadata metav1.ListMeta) []byte
}

type jsonEncoding struct{ metav1.TypeMeta }

func (jsonEncoding) contentType(bool) string { return runtime.ContentTypeJSON }

func (jsonEncoding) event(eventType string, object []byte) []byte {
	return fmt.Appendf(nil, "{\"type\":%q,\"object\":%s}\n", eventType, object)
}

func (e jsonEncoding) list(objects [][]byte, metadata metav1.ListMeta) []byte {
	items, meta := bytes.Join(objects, []byte(",")), must(json.Marshal(metadata))
	if e.Kind != "Pod" {
		return fmt.Appendf(nil, `{"apiVersion":%q,"items":[%s],"kind":"%sList","metadata":%s}`, e.APIVersion, items, e.Kind, meta)
	}
	// The items of a built-in kind say nothing of their type.
	items = bytes.ReplaceAll(items, []byte(`"kind":"Pod","apiVersion":"v1",`), nil)
	return fmt.Appendf(nil, `{"kind":"PodList","apiVersion":"v1","metadata":%s,"items":[%s]}`, meta, items)
}

// podProtobuf is what client-go asks for where the kind is built in.
type podProtobuf struct{ encoded map[*byte][]byte }

func (podProtobuf) contentType(isWatch bool) string {
	if isWatch {
		return runtime.ContentTypeProtobuf + ";stream=watch"
	}
	return runtime.ContentTypeProtobuf
}

func (e podProtobuf) pod(object []byte) []byte {
	if e.encoded[&object[0]] == nil {
		var pod corev1.Pod
		check(json.Unmarshal(object, &pod))
		e.encoded[&object[0]] = must(pod.Marshal())
	}
	return e.encoded[&object[0]]
}

func (e podProtobuf) event(eventType string, object []byte) []byte {
	event := metav1.WatchEvent{Type: eventType, Object: runtime.RawExtension{Raw: envelope("Pod", e.pod(object))}}
	frame := must(event.Marshal())
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)
}

func (e podProtobuf) list(objects [][]byte, metadata metav1.ListMeta) []byte {
	const itemsTag = 2<<3 | 2
	list := must((&corev1.PodList{ListMeta: metadata}).Marshal())
	for _, object := range objects {
		pod := e.pod(object)
		list = append(binary.AppendUvarint(append(list, itemsTag), uint64(len(pod))), pod...)
	}
	return envelope("PodList", list)
}

func envelope(kind string, raw []byte) []byte {
	unknown := runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: "v1", Kind: kind}, Raw: raw}
	return append([]byte("k8s\x00"), must(unknown.Marshal())...)
}

package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/gentype"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

type manorClient = *gentype.ClientWithList[*Manor, *ManorList]

// newManorClient builds the client that client-gen's output would.
func newManorClient(config *rest.Config, namespace string) manorClient {
	client, codec := newFarmClient(config)
	return gentype.NewClientWithList("manors", client, codec, namespace,
		func() *Manor { return &Manor{} }, func() *ManorList { return &ManorList{} })
}

func newFarmClient(config *rest.Config) (rest.Interface, runtime.ParameterCodec) {
	version := schema.GroupVersion{Group: "farm.example.com", Version: "v1"}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(version, &Manor{}, &ManorList{}, &Harvest{}, &HarvestList{})
	metav1.AddToGroupVersion(scheme, version)
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config.GroupVersion = &version
	config.APIPath = "/apis"
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return must(rest.RESTClientFor(config)), runtime.NewParameterCodec(scheme)
}

func newInformer(config *rest.Config, kind string) cache.SharedIndexInformer {
	switch kind {
	case "Pod":
		return informerOn(must(typedcorev1.NewForConfig(config)).Pods(metav1.NamespaceAll), &corev1.Pod{})
	case "Harvest":
		client, codec := newFarmClient(config)
		return informerOn(gentype.NewClientWithList("harvests", client, codec, metav1.NamespaceAll,
			func() *Harvest { return &Harvest{} }, func() *HarvestList { return &HarvestList{} }), &Harvest{})
	default:
		return informerOn(newManorClient(config, metav1.NamespaceAll), &Manor{})
	}
}

type listerWatcher[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// informerOn builds the informer that informer-gen's output would.
func informerOn[List runtime.Object](client listerWatcher[List], example runtime.Object) cache.SharedIndexInformer {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		},
		WatchFuncWithContext: client.Watch,
	}
	return cache.NewSharedIndexInformer(source, example, 0, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
}

// The client-go side of the runtime benchmark. It takes the arguments, and prints the figures, of probe.js.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	goruntime "runtime"
	"strconv"
	"syscall"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

const warmUpGets = 200

func main() {
	scenario, kubeconfig, count := os.Args[1], os.Args[2], must(strconv.Atoi(os.Args[3]))
	config := must(clientcmd.BuildConfigFromFlags("", kubeconfig))
	config.QPS = -1
	var work func()
	if scenario == "get" {
		client := newManorClient(config, "default")
		get(client, warmUpGets)
		work = func() { get(client, count) }
	} else {
		informer := newInformer(config, os.Args[4])
		work = func() { inform(informer, count) }
	}
	before, _ := usage()
	work()
	after, peakRssMb := usage()
	must(os.Stdout.Write(must(json.Marshal(map[string]float64{"cpuMs": after - before, "peakRssMb": peakRssMb}))))
}

func get(client manorClient, times int) {
	for range times {
		if must(client.Get(context.Background(), "manor-00000", metav1.GetOptions{})).Spec.Size != 3 {
			log.Fatal("the wrong object came")
		}
	}
}

// inform returns once a handler has had this many adds and updates.
func inform(informer cache.SharedIndexInformer, events int) {
	done := make(chan struct{})
	count := func() {
		if events--; events == 0 {
			close(done)
		}
	}
	must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { count() },
		UpdateFunc: func(any, any) { count() },
	}))
	go informer.RunWithContext(context.Background())
	<-done
}

func usage() (cpuMs, peakRssMb float64) {
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		log.Fatal(err)
	}
	peakRssMb = float64(used.Maxrss) / 1024
	if goruntime.GOOS == "darwin" { // which counts bytes, not kilobytes
		peakRssMb /= 1024
	}
	return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e6, peakRssMb
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

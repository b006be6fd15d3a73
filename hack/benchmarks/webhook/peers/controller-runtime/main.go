// The defaulters of ../../program.js on controller-runtime. It prints its CPU time for each line of input.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

type manorDefaulter struct{}

func (manorDefaulter) Default(_ context.Context, manor *Manor) error {
	for i := range manor.Spec.Ports {
		if port := &manor.Spec.Ports[i]; port.TargetPort == 0 {
			port.TargetPort = port.Port
		}
	}
	return nil
}

type podDefaulter struct{}

func (podDefaulter) Default(_ context.Context, pod *corev1.Pod) error {
	pod.Labels["proxy.example.com/injected"] = "true"
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{
		Name:  "proxy",
		Image: "envoy:1.31",
		Args:  []string{"--namespace", pod.Namespace},
	})
	return nil
}

func main() {
	port, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	logf.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Pod{})
	scheme.AddKnownTypes(schema.GroupVersion{Group: "farm.example.com", Version: "v1"}, &Manor{})

	server := webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: port, CertDir: os.Args[2]})
	server.Register("/mutate-farm-example-com-v1-manor", admission.WithDefaulter[*Manor](scheme, manorDefaulter{}))
	server.Register("/mutate--v1-pod", admission.WithDefaulter[*corev1.Pod](scheme, podDefaulter{}))
	go func() { log.Fatal(server.Start(context.Background())) }()
	for server.StartedChecker()(nil) != nil {
		time.Sleep(10 * time.Millisecond)
	}

	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			log.Fatal(err)
		}
		fmt.Println((usage.Utime.Nano() + usage.Stime.Nano()) / 1000)
	}
}

// The Manor operator of generated-samples/operator, on controller-runtime. It takes the arguments, and prints the
// figures, of programs/kgen.js.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
	"syscall"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/go-logr/logr"
)

func main() {
	kubeconfig, namespace := os.Args[1], os.Args[2]
	ctrl.SetLogger(logr.Discard())
	config := must(clientcmd.BuildConfigFromFlags("", kubeconfig))
	config.QPS = -1
	scheme := runtime.NewScheme()
	check(appsv1.AddToScheme(scheme))
	check(corev1.AddToScheme(scheme))
	addManorToScheme(scheme)
	manager := must(ctrl.NewManager(config, ctrl.Options{
		Scheme:  scheme,
		Metrics: server.Options{BindAddress: "0"},
		Cache:   cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}},
	}))
	check(ctrl.NewControllerManagedBy(manager).
		For(&Manor{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&appsv1.Deployment{}).
		Owns(&corev1.Service{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		Complete(&reconciler{manager.GetClient(), manager.GetEventRecorderFor("manor-operator")}))
	go func() { check(manager.Start(ctrl.SetupSignalHandler())) }()

	must(io.Copy(io.Discard, os.Stdin))
	var used syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	check(json.NewEncoder(os.Stdout).Encode(map[string]float64{"cpuMs": float64(used.Utime.Nano()+used.Stime.Nano()) / 1e6}))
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

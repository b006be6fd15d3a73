package main

import (
	"cmp"
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// It writes with CreateOrUpdate, as Go operators usually do. Like kgen's apply, that skips a write which the cache
// shows to be needless, and it speaks protobuf, which an apply cannot.
type reconciler struct {
	client.Client
	events record.EventRecorder
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var manor Manor
	if err := r.Get(ctx, request.NamespacedName, &manor); err != nil || manor.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	child := metav1.ObjectMeta{Name: manor.Name, Namespace: manor.Namespace}
	deployment, service := &appsv1.Deployment{ObjectMeta: child}, &corev1.Service{ObjectMeta: child}
	if err := r.write(ctx, &manor, deployment, func() { shapeDeployment(&deployment.Spec, &manor) }); err != nil {
		return ctrl.Result{}, err
	}
	if err := r.write(ctx, &manor, service, func() { shapeService(&service.Spec, &manor) }); err != nil {
		return ctrl.Result{}, err
	}

	before := manor.DeepCopy()
	shapeStatus(&manor, deployment)
	if equality.Semantic.DeepEqual(before.Status, manor.Status) {
		return ctrl.Result{}, nil
	}
	if err := r.Status().Patch(ctx, &manor, client.MergeFrom(before)); err != nil {
		return ctrl.Result{}, err
	}
	if before.Status.ObservedGeneration != manor.Generation {
		r.events.Eventf(&manor, corev1.EventTypeNormal, "Applied", "Applied generation %d", manor.Generation)
	}
	return ctrl.Result{}, nil
}

func (r *reconciler) write(ctx context.Context, manor *Manor, child client.Object, shape func()) error {
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, child, func() error {
		child.SetLabels(labelsFor(manor))
		shape()
		return ctrl.SetControllerReference(manor, child, r.Scheme())
	})
	return err
}

func labelsFor(manor *Manor) labels.Set {
	return labels.Set{"app.kubernetes.io/name": "manor", "app.kubernetes.io/instance": manor.Name}
}

// It leaves the server's defaults alone, or every reconcile would write.
func shapeDeployment(spec *appsv1.DeploymentSpec, manor *Manor) {
	spec.Replicas = &manor.Spec.Size
	spec.Selector = &metav1.LabelSelector{MatchLabels: labelsFor(manor)}
	spec.Template.Labels = labelsFor(manor)
	if len(spec.Template.Spec.Containers) == 0 {
		spec.Template.Spec.Containers = []corev1.Container{{Name: "app"}}
	}
	app := &spec.Template.Spec.Containers[0]
	app.Image, app.Env, app.Resources = manor.Spec.Image, manor.Spec.Envs, manor.Spec.Resources
}

func shapeService(spec *corev1.ServiceSpec, manor *Manor) {
	spec.Type, spec.Selector, spec.Ports = corev1.ServiceTypeClusterIP, labelsFor(manor), nil
	for _, port := range manor.Spec.Ports {
		if port.NodePort != 0 {
			spec.Type = corev1.ServiceTypeNodePort
		}
		spec.Ports = append(spec.Ports, corev1.ServicePort{
			Name: fmt.Sprintf("tcp-%d", port.Port), Protocol: corev1.ProtocolTCP, Port: port.Port,
			TargetPort: intstr.FromInt32(cmp.Or(port.TargetPort, port.Port)), NodePort: port.NodePort,
		})
	}
}

func shapeStatus(manor *Manor, deployment *appsv1.Deployment) {
	status, seen, size := &manor.Status, deployment.Status, manor.Spec.Size
	status.ObservedGeneration, status.Selector = manor.Generation, labelsFor(manor).String()
	status.Replicas, status.ReadyReplicas = seen.Replicas, seen.ReadyReplicas
	available := metav1.Condition{
		Type: "Available", Status: metav1.ConditionFalse, Reason: "RollingOut", ObservedGeneration: manor.Generation,
		Message: fmt.Sprintf("%d of %d replicas are ready", seen.ReadyReplicas, size),
	}
	if seen.ObservedGeneration == deployment.Generation &&
		seen.Replicas == size && seen.UpdatedReplicas == size && seen.AvailableReplicas == size {
		available.Status, available.Reason = metav1.ConditionTrue, "RolledOut"
	}
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: "Reconciled", Status: metav1.ConditionTrue, Reason: "Applied", ObservedGeneration: manor.Generation,
	})
	meta.SetStatusCondition(&status.Conditions, available)
}

package main

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type Manor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ManorSpec   `json:"spec"`
	Status            ManorStatus `json:"status,omitzero"`
}

type ManorSpec struct {
	Image     string                      `json:"image"`
	Size      int32                       `json:"size"`
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	Envs      []corev1.EnvVar             `json:"envs,omitempty"`
	Ports     []ManorPort                 `json:"ports,omitempty"`
}

type ManorPort struct {
	Port       int32 `json:"port"`
	TargetPort int32 `json:"targetPort,omitempty"`
	NodePort   int32 `json:"nodePort,omitempty"`
}

type ManorStatus struct {
	ObservedGeneration int64              `json:"observedGeneration"`
	Replicas           int32              `json:"replicas"`
	ReadyReplicas      int32              `json:"readyReplicas"`
	Selector           string             `json:"selector"`
	Conditions         []metav1.Condition `json:"conditions"`
}

type ManorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Manor `json:"items"`
}

func addManorToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "farm.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Manor{}, &ManorList{})
	metav1.AddToGroupVersion(scheme, version)
}

func (manor *Manor) DeepCopy() *Manor {
	copied := *manor
	manor.ObjectMeta.DeepCopyInto(&copied.ObjectMeta)
	manor.Spec.Resources.DeepCopyInto(&copied.Spec.Resources)
	copied.Spec.Envs = slices.Clone(manor.Spec.Envs)
	for i := range manor.Spec.Envs {
		manor.Spec.Envs[i].DeepCopyInto(&copied.Spec.Envs[i])
	}
	copied.Spec.Ports = slices.Clone(manor.Spec.Ports)
	copied.Status.Conditions = slices.Clone(manor.Status.Conditions)
	return &copied
}

func (manor *Manor) DeepCopyObject() runtime.Object { return manor.DeepCopy() }

func (list *ManorList) DeepCopyObject() runtime.Object {
	copied := ManorList{TypeMeta: list.TypeMeta, ListMeta: *list.ListMeta.DeepCopy()}
	for i := range list.Items {
		copied.Items = append(copied.Items, *list.Items[i].DeepCopy())
	}
	return &copied
}

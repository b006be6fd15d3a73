package main

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Manor is the sample operator's v1, without the status that a create never carries.
type Manor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              ManorSpec `json:"spec"`
}

type ManorSpec struct {
	Image     string                       `json:"image"`
	Size      int32                        `json:"size"`
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
	Envs      []corev1.EnvVar              `json:"envs,omitempty"`
	Ports     []ManorPort                  `json:"ports,omitempty"`
}

type ManorPort struct {
	Port       int32 `json:"port"`
	TargetPort int32 `json:"targetPort,omitempty"`
	NodePort   int32 `json:"nodePort,omitempty"`
}

func (manor *Manor) DeepCopyObject() runtime.Object {
	out := *manor
	manor.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	out.Spec.Resources = manor.Spec.Resources.DeepCopy()
	out.Spec.Ports = slices.Clone(manor.Spec.Ports)
	out.Spec.Envs = slices.Clone(manor.Spec.Envs)
	for i := range out.Spec.Envs {
		out.Spec.Envs[i].ValueFrom = manor.Spec.Envs[i].ValueFrom.DeepCopy()
	}
	return &out
}

package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type Manor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ManorSpec   `json:"spec"`
	Status            ManorStatus `json:"status"`
}

type ManorSpec struct {
	Image  string `json:"image"`
	Size   int32  `json:"size"`
	Expose string `json:"expose"`
	Ports  []Port `json:"ports"`
}

type Port struct {
	Port       int32              `json:"port"`
	TargetPort intstr.IntOrString `json:"targetPort"`
}

type ManorStatus struct {
	Replicas           int32  `json:"replicas"`
	Selector           string `json:"selector"`
	ObservedGeneration int64  `json:"observedGeneration"`
}

type ManorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Manor `json:"items"`
}

func (manor *Manor) DeepCopyObject() runtime.Object {
	copied := *manor
	manor.ObjectMeta.DeepCopyInto(&copied.ObjectMeta)
	copied.Spec.Ports = slices.Clone(manor.Spec.Ports)
	return &copied
}

func (list *ManorList) DeepCopyObject() runtime.Object {
	copied := ManorList{TypeMeta: list.TypeMeta, ListMeta: *list.ListMeta.DeepCopy()}
	for i := range list.Items {
		copied.Items = append(copied.Items, *list.Items[i].DeepCopyObject().(*Manor))
	}
	return &copied
}

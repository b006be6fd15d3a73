package main

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type Harvest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              HarvestSpec   `json:"spec"`
	Status            HarvestStatus `json:"status"`
}

type HarvestSpec struct {
	Description string            `json:"description"`
	Parameters  map[string]string `json:"parameters"`
	Revision    string            `json:"revision"`
	Source      string            `json:"source"`
}

type HarvestStatus struct {
	FinishedAt metav1.Time `json:"finishedAt"`
	Steps      []Step      `json:"steps"`
}

type Step struct {
	Digest     string `json:"digest"`
	DurationMs int64  `json:"durationMs"`
	Message    string `json:"message"`
	Name       string `json:"name"`
}

type HarvestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Harvest `json:"items"`
}

func (harvest *Harvest) DeepCopyObject() runtime.Object {
	copied := *harvest
	harvest.ObjectMeta.DeepCopyInto(&copied.ObjectMeta)
	copied.Spec.Parameters = maps.Clone(harvest.Spec.Parameters)
	copied.Status.Steps = slices.Clone(harvest.Status.Steps)
	return &copied
}

func (list *HarvestList) DeepCopyObject() runtime.Object {
	copied := HarvestList{TypeMeta: list.TypeMeta, ListMeta: *list.ListMeta.DeepCopy()}
	for i := range list.Items {
		copied.Items = append(copied.Items, *list.Items[i].DeepCopyObject().(*Harvest))
	}
	return &copied
}

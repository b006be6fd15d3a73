package main

import (
	"encoding/json"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/sharding"
)

var shardRange = regexp.MustCompile(`^shardRange\(([\w.]+), '(\w+)', '(\w+)'\)$`)

// inShard filters with the code that kube-apiserver uses. An empty selector keeps every object.
func inShard(objects [][]byte, shardSelector string) [][]byte {
	if shardSelector == "" {
		return objects
	}
	parts := shardRange.FindStringSubmatch(shardSelector)
	selector := sharding.NewSelector(sharding.ShardRangeRequirement{Key: parts[1], Start: parts[2], End: parts[3]})
	return slices.DeleteFunc(slices.Clone(objects), func(object []byte) bool {
		var partial metav1.PartialObjectMetadata
		check(json.Unmarshal(object, &partial))
		return !must(selector.Matches(&partial))
	})
}

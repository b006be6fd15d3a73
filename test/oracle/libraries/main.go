// Answers a JSON list of questions on stdin with what Go's own libraries say. The argument names the library.
package main

import (
	"encoding/json"
	"os"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// Each answers nil where the library returns an error.
var libraries = map[string]func(json.RawMessage) any{
	"duration": func(question json.RawMessage) any {
		duration, err := time.ParseDuration(decode[string](question))
		if err != nil {
			return nil
		}
		return strconv.FormatInt(int64(duration), 10)
	},
	"quantity": func(question json.RawMessage) any {
		pair := decode[[2]string](question)
		first, err := resource.ParseQuantity(pair[0])
		if err != nil {
			return nil
		}
		second := resource.MustParse(pair[1])
		sum, difference, exact := first.DeepCopy(), first.DeepCopy(), first.DeepCopy()
		sum.Add(second.DeepCopy())
		difference.Sub(second.DeepCopy())
		return map[string]any{
			"text":       canonical(first),
			"sum":        canonical(sum),
			"difference": canonical(difference),
			"decimal":    exact.AsDec().String(),
			"order":      first.Cmp(second),
		}
	},
	"kstatus": func(question json.RawMessage) any {
		var object unstructured.Unstructured
		check(object.UnmarshalJSON(question))
		result, err := status.Compute(&object)
		if err != nil {
			return nil
		}
		return result.Status
	},
}

// String would repeat some texts as they were given, such as +1.
func canonical(quantity resource.Quantity) string {
	number, suffix := quantity.CanonicalizeBytes(nil)
	return string(number) + string(suffix)
}

func decode[T any](text json.RawMessage) (value T) {
	check(json.Unmarshal(text, &value))
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	var questions []json.RawMessage
	check(json.NewDecoder(os.Stdin).Decode(&questions))
	answers := make([]any, len(questions))
	for index, question := range questions {
		answers[index] = libraries[os.Args[1]](question)
	}
	check(json.NewEncoder(os.Stdout).Encode(answers))
}

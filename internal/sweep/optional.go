package sweep

import (
	"cmp"
	"slices"
)

// completeByStudy lets the study fill in and check what only it understands.
func (s *Spec) completeByStudy(study Study, root *node) error {
	var err error
	if study.Complete != nil {
		err = study.Complete(s)
	}
	if err == nil {
		err = study.checkGPU(s)
	}
	if err != nil {
		return cmp.Or(root.get("params"), root).errorf("%v", err)
	}
	return nil
}

func (study Study) checkGPU(s *Spec) error {
	if s.Device != CUDA || study.CheckGPU == nil {
		return nil
	}
	return study.CheckGPU(s)
}

// dropUnusedAxes takes out the optional parameters that neither the file nor the study has touched.
func (s *Spec) dropUnusedAxes(root *node) {
	s.Axes = slices.DeleteFunc(s.Axes, func(a Axis) bool {
		return a.Optional && !root.mentions(a.Name) && slices.Equal(a.Values, a.Default)
	})
}

// mentions reports whether a word is a key or a value anywhere in the node.
func (n *node) mentions(word string) bool {
	if n.kind == scalar {
		return n.text == word
	}
	inField := func(f field) bool { return f.key.text == word || f.value.mentions(word) }
	inItem := func(item *node) bool { return item.mentions(word) }
	return slices.ContainsFunc(n.fields, inField) || slices.ContainsFunc(n.items, inItem)
}

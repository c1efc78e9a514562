package onnx

import (
	"encoding/binary"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded protocol buffer. The field numbers in this package are
// those of onnx.proto, and each function is named for the message that it makes.
type message []byte

func (m message) number(field protowire.Number, n int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

func (m message) bytes(field protowire.Number, content []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), content)
}

func (m message) text(field protowire.Number, text string) message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), text)
}

// The values of TensorProto.DataType.
const (
	typeFloat  = 1
	typeInt64  = 7
	typeDouble = 11
)

func tensor[T float32 | float64](name string, values []T, shape ...int) (m message) {
	for _, size := range shape {
		m = m.number(1, size)
	}
	element := typeFloat
	if _, wide := any(values).([]float64); wide {
		element = typeDouble
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // floats always encode
	return m.number(2, element).text(8, name).bytes(9, raw)
}

func intAttribute(name string, value int) message {
	const isInt = 2
	return message{}.text(1, name).number(3, value).number(20, isInt)
}

func node(operator, output string, inputs []string, attributes []message) (m message) {
	for _, input := range inputs {
		m = m.text(1, input)
	}
	m = m.text(2, output).text(3, output).text(4, operator)
	for _, attribute := range attributes {
		m = m.bytes(5, attribute)
	}
	return m
}

// valueInfo declares a tensor of any number of rows, each of a shape.
func valueInfo(name, about string, element int, rowShape ...int) message {
	shape := message{}.bytes(1, message{}.text(2, "rows"))
	for _, size := range rowShape {
		shape = shape.bytes(1, message{}.number(1, size))
	}
	tensorType := message{}.number(1, element).bytes(2, shape)
	return message{}.text(1, name).bytes(2, message{}.bytes(1, tensorType)).text(3, about)
}

// graph is a GraphProto in the making.
type graph struct{ message }

func (g *graph) input(info message)  { g.message = g.bytes(11, info) }
func (g *graph) output(info message) { g.message = g.bytes(12, info) }

// add appends a node, and returns the name of its output.
func (g *graph) add(output, operator string, inputs []string, attributes ...message) string {
	g.message = g.bytes(1, node(operator, output, inputs, attributes))
	return output
}

// constant adds an initializer, and returns its name.
func constant[T float32 | float64](g *graph, name string, values []T, shape ...int) string {
	g.message = g.bytes(5, tensor(name, values, shape...))
	return name
}

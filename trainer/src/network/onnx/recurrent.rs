//! The recurrent networks' operations as ONNX nodes.

use std::ops::Range;

use onnx_protobuf::AttributeProto;
use onnx_protobuf::attribute_proto::AttributeType;
use onnx_protobuf::tensor_proto::DataType;
use tch::Tensor;

use super::{Graph, integer, list};
use crate::network::recurrent::{Direction, Function, STATES, TINY};
use crate::network::{Backend, Recurrent};

const SWAP_FIRST_AXES: &[i64] = &[1, 0, 2];

impl Graph<'_> {
    fn cast(&self, x: &str, kind: DataType) -> String {
        self.node("Cast", &[x], vec![integer("to", kind as i64)])
    }

    /// The state after each step, then the last hidden state and cell, each with the batch first.
    /// `optional` is the lengths and the two starting states; an empty name leaves one out.
    fn lstm(&self, name: &str, x: &String, optional: [&str; 3], direction: Direction) -> [String; 3] {
        // libtorch's gates are input, forget, cell, output; ONNX's are input, output, forget, cell.
        let reordered = |part: &str| {
            let gates = self.weights[&format!("{name}.{part}")].chunk(4, 0);
            Tensor::cat(&[&gates[0], &gates[3], &gates[1], &gates[2]], 0).unsqueeze(0)
        };
        let (hidden, bias) = (reordered("hidden"), reordered("bias"));
        let width = hidden.size()[2];
        let weights =
            [("input", reordered("input")), ("hidden", hidden), ("bias", bias.constant_pad_nd([0, 4 * width]))];
        let [input, hidden, bias] = weights.map(|(part, values)| self.store(&format!("{name}.{part}"), &values));
        let direction = AttributeProto {
            name: "direction".into(),
            type_: AttributeType::STRING.into(),
            s: if direction == Direction::Forward { "forward" } else { "reverse" }.into(),
            ..Default::default()
        };
        let steps = self.permute(x, SWAP_FIRST_AXES);
        let inputs = [[&steps, &input, &hidden, &bias].map(String::as_str).as_slice(), &optional].concat();
        let [states, hidden, cell] =
            self.node_with_outputs("LSTM", &inputs, vec![integer("hidden_size", width), direction]);
        [self.apply("Squeeze", &[&states, &self.integers(&[1])]), hidden, cell]
            .map(|x| self.permute(&x, SWAP_FIRST_AXES))
    }
}

impl Recurrent for Graph<'_> {
    fn slice(&self, x: &String, axis: i64, range: Range<usize>) -> String {
        let [start, end, axis] = [range.start as i64, range.end as i64, axis].map(|value| self.integers(&[value]));
        self.apply("Slice", &[x, &start, &end, &axis])
    }

    fn join(&self, parts: &[&String], axis: i64) -> String {
        self.node("Concat", &Vec::from_iter(parts.iter().map(|part| part.as_str())), vec![integer("axis", axis)])
    }

    fn reshape(&self, x: &String, size: &[i64]) -> String {
        self.apply("Reshape", &[x, &self.integers(size)])
    }

    fn permute(&self, x: &String, order: &[i64]) -> String {
        self.node("Transpose", &[x], vec![list("perm", order)])
    }

    fn offset(&self, x: &String, amount: f64) -> String {
        self.add(x, &self.constant(amount))
    }

    fn map(&self, function: Function, x: &String) -> String {
        match function {
            Function::Tanh => self.apply("Tanh", &[x]),
            Function::Softmax => self.apply("Softmax", &[x]),
            Function::Unit => {
                let squares = self.node("ReduceSumSquare", &[x], vec![list("axes", &[-1])]);
                self.apply("Div", &[x, &self.apply("Sqrt", &[&self.offset(&squares, TINY)])])
            }
            Function::Largest => self.node("ReduceMax", &[x], vec![list("axes", &[-1]), integer("keepdims", 0)]),
            Function::IsPresent => self.apply("Sign", &[&self.cast(&self.slice(x, -1, 0..1), DataType::FLOAT)]),
        }
    }

    fn perspectives(&self, name: &str, _: [i64; 3]) -> String {
        self.weight(name)
    }

    fn read(&self, name: &str, x: &String, present: &String, _: i64, direction: Direction) -> [String; 2] {
        let counts = self.node("ReduceSum", &[present, &self.integers(&[1, 2])], vec![integer("keepdims", 0)]);
        let lengths = self.cast(&self.apply("Max", &[&counts, &self.constant(1.0)]), DataType::INT32);
        let [states, last, _] = self.lstm(name, x, [&lengths, "", ""], direction);
        [states, last]
    }

    fn write(&self, name: &str, x: &String, start: [&String; 2]) -> String {
        let [hidden, cell] = start.map(|state| self.permute(state, SWAP_FIRST_AXES));
        let [states, next @ ..] = self.lstm(name, x, ["", &hidden, &cell], Direction::Forward);
        STATES.iter().zip(next).for_each(|(name, value)| self.output(&format!("next.{name}"), &value));
        states
    }
}

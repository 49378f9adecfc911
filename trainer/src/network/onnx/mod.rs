//! The network's operations as ONNX nodes, and reading weights back from such graphs.

mod recurrent;

use std::cell::RefCell;

use anyhow::{Context as _, Result};
use git_describe_change::digest::{FEATURE_SIZES, Mention};
use git_describe_change::model::vocabulary::PIECES_PER_WORD;
use onnx_protobuf::attribute_proto::AttributeType;
use onnx_protobuf::tensor_proto::DataType;
use onnx_protobuf::{
    AttributeProto, GraphProto, Message, ModelProto, NodeProto, OperatorSetIdProto, TensorProto, ValueInfoProto,
};
use tch::{Kind, Tensor};

use super::torch::Weights;
use super::{Backend, DecoderInputs, Network, PIECES, Recurrent, Shape, Sight};

const OPSET: i64 = 17;
/// A dimension that varies between runs.
const ANY: i64 = -1;
const PADDING: &str = "padding";
/// The same, as the encoder hands it to the decoder.
const CONTEXT_PADDING: &str = "ignored";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Precision {
    /// Exact, with standard operators only
    Float,
    /// A quarter of the size, and faster on a CPU
    Int8,
}

struct Graph<'a> {
    shape: Shape,
    weights: &'a Weights,
    precision: Precision,
    proto: RefCell<GraphProto>,
}

/// The encoder and the decoder, serialised.
pub fn export(network: Network, weights: &Weights, precision: Precision) -> Result<[Vec<u8>; 2]> {
    let shape = network.shape;
    let [encoder, decoder] = [(); 2].map(|()| Graph { shape, weights, precision, proto: RefCell::default() });
    let ids = |graph: &Graph, name, count: usize| graph.input(name, DataType::INT64, &[ANY, ANY, count as i64]);
    let (pieces, features) = (ids(&encoder, "pieces", PIECES_PER_WORD), ids(&encoder, "features", FEATURE_SIZES.len()));
    let floats = |name: &str, rank: usize| decoder.input(name, DataType::FLOAT, &vec![ANY; rank]);
    if network.paper.is_none() {
        encoder.output(CONTEXT_PADDING, &encoder.input(PADDING, DataType::FLOAT, &[ANY; 4]));
        floats(CONTEXT_PADDING, 4);
    }
    let context = network.encode(&encoder, &pieces, &features).into_iter().map(|(name, value)| {
        encoder.output(&name, &value);
        (name.clone(), floats(&name, if name.contains(".cross.") { 4 } else { 3 }))
    });
    let inputs = DecoderInputs {
        pieces: ids(&decoder, "pieces", PIECES_PER_WORD),
        position: ids(&decoder, "position", 1),
        read: floats("read", 3),
        follows: floats("follows", 3),
        used: floats("used", 3),
        mentions: decoder.input("mentions", DataType::FLOAT, &[ANY, Mention::FLAGS as i64, shape.words]),
    };
    let logits = network.decode(&decoder, &context.collect(), &inputs);
    for (name, value) in [("words", logits.words), ("copies", logits.copies), ("forms", logits.forms)] {
        decoder.output(name, &value);
    }
    let empty = Tensor::zeros([1, shape.heads, 0, shape.width / shape.heads], tch::kind::FLOAT_CPU);
    for cache in decoder.proto.borrow().input.iter().filter(|input| input.name.contains(".self.")) {
        encoder.output(&cache.name, &encoder.store("empty", &empty));
    }
    Ok([encoder.serialize("encoder")?, decoder.serialize("decoder")?])
}

/// The weights of exported graphs, for further training.
pub fn import(graphs: [&[u8]; 2]) -> Result<Weights> {
    let mut stored = Weights::new();
    for bytes in graphs {
        for tensor in &ModelProto::parse_from_bytes(bytes)?.graph.initializer {
            let kind = match tensor.data_type {
                code if code == DataType::FLOAT as i32 => Kind::Float,
                code if code == DataType::UINT8 as i32 => Kind::Uint8,
                _ => continue,
            };
            anyhow::ensure!(
                tensor.raw_data.len() == tensor.dims.iter().product::<i64>() as usize * kind.elt_size_in_bytes(),
                "{} has the wrong size",
                tensor.name
            );
            stored.insert(tensor.name.clone(), Tensor::f_from_data_size(&tensor.raw_data, &tensor.dims, kind)?);
        }
    }
    let learnt =
        stored.iter().filter(|(name, _)| [".weight", ".bias", ".gain", ".table"].iter().any(|end| name.ends_with(end)));
    let restore = |(name, values): (&String, &Tensor)| {
        let values = match values.kind() {
            Kind::Uint8 => {
                (values.to_kind(Kind::Float) - 128.0)
                    * stored.get(&format!("{name}.scale")).with_context(|| format!("{name} has no scale"))?
            }
            _ => values.copy(),
        };
        Ok((name.clone(), values.set_requires_grad(true)))
    };
    learnt.map(restore).collect()
}

fn integer(name: &str, value: i64) -> AttributeProto {
    AttributeProto { name: name.into(), type_: AttributeType::INT.into(), i: value, ..Default::default() }
}

fn list(name: &str, values: &[i64]) -> AttributeProto {
    AttributeProto { name: name.into(), type_: AttributeType::INTS.into(), ints: values.to_vec(), ..Default::default() }
}

fn value_info(name: &str, kind: DataType) -> ValueInfoProto {
    let mut info = ValueInfoProto { name: name.into(), ..Default::default() };
    info.type_.mut_or_insert_default().mut_tensor_type().elem_type = kind as i32;
    info
}

impl Graph<'_> {
    fn serialize(self, name: &str) -> Result<Vec<u8>> {
        let mut graph = GraphProto { name: name.into(), ..self.proto.into_inner() };
        graph.initializer.sort_by(|a, b| a.name.cmp(&b.name));
        let opset = |domain: &str, version| OperatorSetIdProto { domain: domain.into(), version, ..Default::default() };
        let opset_import = vec![opset("", OPSET), opset("com.microsoft", 1)];
        Ok(ModelProto { ir_version: 8, opset_import, graph: Some(graph).into(), ..Default::default() }
            .write_to_bytes()?)
    }

    fn input(&self, name: &str, kind: DataType, dimensions: &[i64]) -> String {
        let mut info = value_info(name, kind);
        let shape = info.type_.mut_or_insert_default().mut_tensor_type().shape.mut_or_insert_default();
        shape.dim.resize_with(dimensions.len(), Default::default);
        shape
            .dim
            .iter_mut()
            .zip(dimensions)
            .filter(|(_, size)| **size != ANY)
            .for_each(|(dimension, &size)| dimension.set_dim_value(size));
        self.proto.borrow_mut().input.push(info);
        name.to_owned()
    }

    fn output(&self, name: &str, value: &str) {
        self.node("Identity", &[value], Vec::new());
        let mut proto = self.proto.borrow_mut();
        proto.node.last_mut().expect("just added").output = vec![name.to_owned()];
        proto.output.push(value_info(name, DataType::FLOAT));
    }

    fn node(&self, operator: &str, inputs: &[&str], attribute: Vec<AttributeProto>) -> String {
        let [output] = self.node_with_outputs(operator, inputs, attribute);
        output
    }

    fn node_with_outputs<const N: usize>(
        &self,
        operator: &str,
        inputs: &[&str],
        attribute: Vec<AttributeProto>,
    ) -> [String; N] {
        let nodes = &mut self.proto.borrow_mut().node;
        let output = std::array::from_fn(|at| format!("v{}.{at}", nodes.len()));
        let (domain, operator) = operator.rsplit_once('.').unwrap_or(("", operator));
        let input = inputs.iter().map(|&name| name.to_owned()).collect();
        nodes.push(NodeProto {
            op_type: operator.into(),
            domain: domain.into(),
            input,
            output: output.to_vec(),
            attribute,
            ..Default::default()
        });
        output
    }

    fn apply(&self, operator: &str, inputs: &[&str]) -> String {
        self.node(operator, inputs, Vec::new())
    }

    fn store(&self, name: &str, values: &Tensor) -> String {
        let initializers = &mut self.proto.borrow_mut().initializer;
        if initializers.iter().all(|tensor| tensor.name != name) {
            let data_type = match values.kind() {
                Kind::Uint8 => DataType::UINT8,
                Kind::Int64 => DataType::INT64,
                _ => DataType::FLOAT,
            } as i32;
            let mut raw_data = vec![0; values.numel() * values.kind().elt_size_in_bytes()];
            if !raw_data.is_empty() {
                values.contiguous().copy_data_u8(&mut raw_data, values.numel());
            }
            initializers.push(TensorProto {
                name: name.into(),
                dims: values.size(),
                data_type,
                raw_data,
                ..Default::default()
            });
        }
        name.to_owned()
    }

    fn constant(&self, value: f64) -> String {
        self.store(&value.to_string(), &Tensor::from(value as f32))
    }

    fn integers(&self, values: &[i64]) -> String {
        self.store(&format!("{values:?}"), &Tensor::from_slice(values))
    }

    fn weight(&self, name: &str) -> String {
        self.store(name, &self.weights[name])
    }

    /// Bytes around 128, and the scale of each slice along `axis`. Unsigned, since products with
    /// signed bytes overflow on processors that have AVX2 and no VNNI.
    fn quantize(&self, name: &str, values: &Tensor, axis: i64) -> [String; 2] {
        let scales = values.abs().amax([axis], axis == 1).clamp_min(1e-8) / 127.0;
        let bytes = ((values / &scales).round() + 128.0f64).to_kind(Kind::Uint8);
        [self.store(name, &bytes), self.store(&format!("{name}.scale"), &scales)]
    }

    fn project(&self, name: &str, x: &str, matrix: &Tensor) -> String {
        if self.precision == Precision::Float || matrix.size()[1] < 16 {
            return self.apply("MatMul", &[x, &self.store(name, matrix)]);
        }
        let [bytes, scales] = self.quantize(name, matrix, 0);
        let middle = self.store("middle", &Tensor::from(128u8));
        self.apply("com.microsoft.DynamicQuantizeMatMul", &[x, &bytes, &scales, &middle])
    }
}

impl Backend for Graph<'_> {
    type Value = String;

    fn embed(&self, table: &str, _: i64, ids: &String) -> String {
        let rows = if self.precision == Precision::Int8 && table == PIECES {
            let [bytes, scales] = self.quantize(table, &self.weights[table], 1);
            let rows = self.node(
                "Cast",
                &[&self.apply("Gather", &[&bytes, ids])],
                vec![integer("to", DataType::FLOAT as i64)],
            );
            let centred = self.apply("Sub", &[&rows, &self.constant(128.0)]);
            self.apply("Mul", &[&centred, &self.apply("Gather", &[&scales, ids])])
        } else {
            self.apply("Gather", &[&self.weight(table), ids])
        };
        self.node("ReduceSum", &[&rows, &self.integers(&[2])], vec![integer("keepdims", 0)])
    }

    fn unembed(&self, x: &String) -> String {
        self.project("word_rows", x, &self.weights[PIECES].narrow(0, 1, self.shape.words).tr())
    }

    fn linear(&self, name: &str, x: &String, _: i64) -> String {
        let name = format!("{name}.weight");
        self.project(&name, x, &self.weights[&name])
    }

    fn bias(&self, name: &str, x: &String) -> String {
        self.add(x, &self.weight(&format!("{name}.bias")))
    }

    fn norm(&self, name: &str, x: &String) -> String {
        self.apply("LayerNormalization", &[x, &self.weight(&format!("{name}.gain"))])
    }

    fn add(&self, a: &String, b: &String) -> String {
        self.apply("Add", &[a, b])
    }

    fn multiply(&self, a: &String, b: &String) -> String {
        self.apply("Mul", &[a, b])
    }

    fn scale(&self, x: &String, factor: f64) -> String {
        self.multiply(x, &self.constant(factor))
    }

    fn relu(&self, x: &String) -> String {
        self.apply("Relu", &[x])
    }

    fn matmul(&self, a: &String, b: &String) -> String {
        self.apply("MatMul", &[a, b])
    }

    fn transpose(&self, x: &String) -> String {
        self.permute(x, &[0, 2, 1])
    }

    fn shift(&self, x: &String) -> String {
        let padded = self.apply("Pad", &[x, &self.integers(&[0, 1, 0, 0, 0, 0])]);
        self.apply("Slice", &[&padded, &self.integers(&[0]), &self.integers(&[-1]), &self.integers(&[1])])
    }

    /// In the decoder, a change's beams stand where its positions would. They share its digest, but
    /// each has earlier steps of its own.
    fn split_heads(&self, x: &String, sight: Sight) -> String {
        let Shape { heads, width, .. } = self.shape;
        match sight {
            Sight::Digest => self.permute(&self.reshape(x, &[0, 0, heads, -1]), &[0, 2, 1, 3]),
            Sight::Earlier => self.reshape(x, &[-1, heads, 1, width / heads]),
        }
    }

    fn remember(&self, name: &str, x: String) -> String {
        let earlier = self.input(&format!("state.{name}"), DataType::FLOAT, &[ANY; 4]);
        let all = self.join(&[&earlier, &x], 2);
        self.output(&format!("next.{earlier}"), &all);
        all
    }

    fn attend(&self, query: &String, keys: &String, values: &String, sight: Sight) -> String {
        let query = self.scale(query, ((self.shape.width / self.shape.heads) as f64).powf(-0.5));
        let scores = self.matmul(&query, &self.permute(keys, &[0, 1, 3, 2]));
        let mix = |scores: &String| self.matmul(&self.apply("Softmax", &[scores]), values);
        match sight {
            Sight::Digest => {
                let mixed = mix(&self.apply("Add", &[&scores, CONTEXT_PADDING]));
                self.reshape(&self.permute(&mixed, &[0, 2, 1, 3]), &[0, 0, -1])
            }
            // Later steps do not exist yet, so nothing is hidden.
            Sight::Earlier => {
                let beams = self.node("Shape", &["pieces"], vec![integer("end", 2)]);
                self.apply("Reshape", &[&mix(&scores), &self.join(&[&beams, &self.integers(&[-1])], 0)])
            }
        }
    }
}

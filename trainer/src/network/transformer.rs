//! The built-in model's network: an encoder-decoder transformer that writes or copies each word.

use git_describe_change::digest::{FEATURE_SIZES, Mention};
use git_describe_change::model::input::{Form, MAX_STEPS};

use super::{Backend, Context, DecoderInputs, Logits, PIECES, Shape, Sight};

impl Shape {
    pub(super) fn encode<B: Backend>(&self, on: &B, pieces: &B::Value, features: &B::Value) -> Context<B::Value> {
        let feature_rows = FEATURE_SIZES.iter().sum::<usize>() as i64;
        let x = on.add(&on.embed(PIECES, self.pieces, pieces), &on.embed("features.table", feature_rows, features));
        // Word order for the price of one projection; attention alone is slow to learn it.
        let mut x = on.add(&x, &on.linear("previous.out", &on.shift(&x), self.width));
        for layer in 0..self.encoder_layers {
            x = self.self_attention(on, &format!("encoder{layer}.self"), &x, Sight::Digest);
            x = self.feed_forward(on, &format!("encoder{layer}.feed"), &x);
        }
        let memory = on.norm("memory", &x);

        let mut context = Context::new();
        for layer in 0..self.decoder_layers {
            for part in ["keys", "values"] {
                let name = format!("decoder{layer}.cross.{part}");
                context.insert(name.clone(), on.split_heads(&on.linear(&name, &memory, self.width), Sight::Digest));
            }
        }
        context.insert("copy_keys".into(), on.transpose(&memory));
        context.insert("salience".into(), on.transpose(&on.bias("salience", &on.linear("salience.out", &memory, 1))));
        context.insert("memory".into(), memory);
        context
    }

    pub(super) fn decode<B: Backend>(
        &self,
        on: &B,
        context: &Context<B::Value>,
        inputs: &DecoderInputs<B::Value>,
    ) -> Logits<B::Value> {
        let x = on.add(
            &on.embed(PIECES, self.pieces, &inputs.pieces),
            &on.embed("position.table", MAX_STEPS as i64, &inputs.position),
        );
        let mut x = on.add(&x, &on.linear("read", &on.matmul(&inputs.read, &context["memory"]), self.width));
        for layer in 0..self.decoder_layers {
            x = self.self_attention(on, &format!("decoder{layer}.self"), &x, Sight::Earlier);
            let name = format!("decoder{layer}.cross");
            let query =
                on.split_heads(&on.linear(&format!("{name}.query"), &on.norm(&name, &x), self.width), Sight::Digest);
            let seen = on.attend(
                &query,
                &context[&format!("{name}.keys")],
                &context[&format!("{name}.values")],
                Sight::Digest,
            );
            x = on.add(&x, &on.linear(&format!("{name}.out"), &seen, self.width));
            x = self.feed_forward(on, &format!("decoder{layer}.feed"), &x);
        }
        let x = on.norm("final", &x);

        let query = |name: &str| on.scale(&on.linear(name, &x, self.width), (self.width as f64).powf(-0.5));
        let gate = |name: &str, outputs: usize| on.bias(name, &on.linear(&format!("{name}.out"), &x, outputs as i64));
        let words = on.bias("words", &on.unembed(&query("word_query")));
        let words = on.add(&words, &on.matmul(&gate("mentioned", Mention::FLAGS), &inputs.mentions));
        let mut copies = on.add(&on.matmul(&query("copy_query"), &context["copy_keys"]), &context["salience"]);
        copies = on.add(&copies, &gate("copying", 1));
        for (name, cue) in [("follows", &inputs.follows), ("used", &inputs.used)] {
            copies = on.add(&copies, &on.multiply(&gate(name, 1), cue));
        }
        Logits { words, copies, forms: gate("forms", Form::COUNT) }
    }

    fn self_attention<B: Backend>(&self, on: &B, name: &str, x: &B::Value, sight: Sight) -> B::Value {
        let normed = on.norm(name, x);
        let part = |part: &str| on.split_heads(&on.linear(&format!("{name}.{part}"), &normed, self.width), sight);
        let kept = |kind: &str| {
            if sight == Sight::Earlier { on.remember(&format!("{name}.{kind}"), part(kind)) } else { part(kind) }
        };
        let seen = on.attend(&part("query"), &kept("keys"), &kept("values"), sight);
        on.add(x, &on.linear(&format!("{name}.out"), &seen, self.width))
    }

    fn feed_forward<B: Backend>(&self, on: &B, name: &str, x: &B::Value) -> B::Value {
        let inner = on.relu(&on.linear(&format!("{name}.in"), &on.norm(name, x), self.inner_width));
        on.add(x, &on.linear(&format!("{name}.out"), &inner, self.width))
    }
}

//! Fitting the chooser to graded candidates, and to the overlap of all candidates with the authors' words.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use git_describe_change::candidates::chooser::{Chooser, OUTPUTS};
use git_describe_change::candidates::features::{self, Features};
use git_describe_change::candidates::{Candidate, Request, Suggester};
use git_describe_change::model::folder;
use git_describe_change::model::onnx::Provider;
use git_describe_change::repository::Id;
use git_describe_change::settings::Settings;
use git_describe_change::{backtest, files, metrics};
use rayon::prelude::*;
use tch::nn::{self, OptimizerConfig};
use tch::{Device, Kind, Reduction, Tensor};

use crate::clones::{self, Clones};

const HIDDEN: i64 = 24;
/// The penalty on the squared weights of each layer, against the summed loss of the grades.
const DECAY: [f64; 2] = [120.0, 50.0];
const STEPS: usize = 300;
const FOLDS: usize = 3;
const KEEP: i64 = 0;
const BAD: i64 = 2;

/// Fit a model folder's chooser, and report how it does on repositories that it was not fitted on.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub clones: Clones,
    /// Lines of repository, commit, grade and subject, with tabs between
    pub grades: PathBuf,
    pub model: PathBuf,
    /// The newest commits of each repository, among which the graded ones are
    #[arg(long, default_value_t = 1500)]
    pub commits: usize,
    /// How many good subjects one false subject costs
    #[arg(long, default_value_t = 3.0)]
    pub cost_of_bad: f32,
    #[arg(long, default_value_t = 2.0)]
    pub worth_of_overlap: f32,
}

/// The candidates for one commit.
struct Case {
    repository: usize,
    graded: Vec<(Features, i64)>,
    overlaps: Vec<(Features, f32)>,
}

type Grades = BTreeMap<Id, Vec<(String, i64)>>;

fn read_grades(path: &Path) -> Result<Grades> {
    let row = |[_, commit, grade, subject]: [&str; 4]| {
        let grade =
            ["keep", "vague", "wrong", "garbled"].iter().position(|name| *name == grade).context("unknown grade")?;
        Ok((Id::from_hex(commit.as_bytes())?, subject.to_owned(), (grade as i64).min(BAD)))
    };
    let mut grades = Grades::new();
    for (commit, subject, grade) in clones::read_table(path, row)? {
        grades.entry(commit).or_default().push((subject, grade));
    }
    Ok(grades)
}

fn cases_of(args: &Args, (number, name): (usize, &String), grades: &Grades) -> Result<Vec<Case>> {
    let (repository, settings) = (args.clones.open(name)?, Settings::default());
    let mut suggester = Suggester::load(Some(&args.model), Provider::Cpu)?;
    let case = |replay: Result<backtest::Replay>| {
        let replay = replay?;
        let (subjects, labels): (Vec<String>, Vec<i64>) = grades[&replay.commit].iter().cloned().unzip();
        let mut pool =
            suggester.assess(&[Request { situation: &replay.situation, given: &subjects }], "")?.swap_remove(0);
        let graded = pool.split_off(pool.len() - subjects.len());
        let truth = metrics::words(&replay.truth);
        let overlap = |candidate: &Candidate| {
            (candidate.features, metrics::rouge_l(&metrics::words(&candidate.subject), &truth) / 100.0)
        };
        Ok(Case {
            repository: number,
            graded: graded.iter().map(|candidate| candidate.features).zip(labels).collect(),
            overlaps: pool.iter().map(overlap).collect(),
        })
    };
    backtest::replay(&repository, repository.head()?, args.commits, &settings, |_, id| grades.contains_key(&id))
        .map(case)
        .collect()
}

pub fn run(args: &Args) -> Result<()> {
    let grades = read_grades(&args.grades)?;
    let names = args.clones.names()?;
    let cases = names.par_iter().enumerate().with_max_len(1).map(|repository| cases_of(args, repository, &grades));
    let cases: Vec<Case> = cases.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    ensure!(
        cases.len() >= 30 && names.len() >= FOLDS,
        "30 graded commits in {FOLDS} repositories are needed, and {} were found; try a larger --commits",
        cases.len()
    );
    println!(
        "{} candidates of {} commits; {} commits not found",
        cases.iter().map(|case| case.graded.len()).sum::<usize>(),
        cases.len(),
        grades.len() - cases.len()
    );

    let others = |fold| cases.iter().filter(|case| case.repository % FOLDS != fold).collect::<Vec<_>>();
    report(args, &cases, &mut (0..FOLDS).map(|fold| fit(args, &others(fold))).collect::<Result<Vec<_>>>()?);
    files::replace(
        &args.model.join(folder::CHOOSER),
        &serde_json::to_vec(&fit(args, &cases.iter().collect::<Vec<_>>())?)?,
    )
}

fn fit(args: &Args, cases: &[&Case]) -> Result<Chooser> {
    let count = features::COUNT as i64;
    let table = |rows: Vec<Features>| Tensor::from_slice(rows.as_flattened()).view([-1, count]);
    let (graded, grades): (Vec<_>, Vec<_>) = cases.iter().flat_map(|case| case.graded.iter().copied()).unzip();
    let (pool, overlaps): (Vec<_>, Vec<_>) = cases.iter().flat_map(|case| case.overlaps.iter().copied()).unzip();
    let (graded, pool, grades, overlaps) =
        (table(graded), table(pool), Tensor::from_slice(&grades), Tensor::from_slice(&overlaps));
    let (centre, spread) = (graded.mean_dim(0, false, Kind::Float), graded.std_dim(0, true, false) + 0.1);
    let [graded, pool] = [graded, pool].map(|rows| (rows - &centre) / &spread);

    tch::set_num_threads(1);
    tch::manual_seed(1);
    let store = nn::VarStore::new(Device::Cpu);
    let config = nn::LinearConfig { ws_init: nn::Init::Randn { mean: 0.0, stdev: 0.05 }, ..Default::default() };
    let hidden = nn::linear(store.root() / "hidden", count, HIDDEN, config);
    let output = nn::linear(store.root() / "output", count + HIDDEN, OUTPUTS as i64, config);
    let predict = |rows: &Tensor| Tensor::cat(&[rows, &rows.apply(&hidden).tanh()], 1).apply(&output);
    let mut optimizer = nn::Adam::default().build(&store, 0.02)?;
    for step in 0..STEPS {
        optimizer.set_lr(0.02 * (1.0 - step as f64 / STEPS as f64));
        let grade_loss = predict(&graded).narrow(1, 0, 3).cross_entropy_for_logits(&grades);
        let overlap_loss = predict(&pool).select(1, 3).mse_loss(&overlaps, Reduction::Mean);
        let size = hidden.ws.square().sum(Kind::Float) * DECAY[0] + output.ws.square().sum(Kind::Float) * DECAY[1];
        optimizer.backward_step(&(grade_loss + overlap_loss * 4.0 + size / grades.size()[0] as f64));
    }

    // The scaling of the features is folded into the weights.
    let rows = |layer: &nn::Linear| -> Result<Vec<Vec<f32>>> {
        let weights = layer.ws.detach();
        let scaled = weights.narrow(1, 0, count) / &spread;
        let bias = layer.bs.as_ref().context("a layer has no bias")?.detach() - scaled.matmul(&centre);
        Ok(Tensor::cat(&[scaled, weights.narrow(1, count, weights.size()[1] - count), bias.unsqueeze(1)], 1)
            .try_into()?)
    };
    Ok(Chooser {
        hidden: rows(&hidden)?,
        output: rows(&output)?,
        cost_of_bad: args.cost_of_bad,
        worth_of_overlap: args.worth_of_overlap,
    })
}

/// Each case is judged by the chooser that did not see its repository.
fn report(args: &Args, cases: &[Case], folds: &mut [Chooser]) {
    let percent = |part: f32, whole: usize| 100.0 * part / whole.max(1) as f32;
    let judged: Vec<_> = cases
        .iter()
        .flat_map(|case| {
            case.graded.iter().map(|(features, grade)| (folds[case.repository % FOLDS].judge(features), *grade))
        })
        .collect();
    for band in 0..5 {
        let tally = |wanted: i64| {
            let chance = |verdict: &git_describe_change::candidates::chooser::Verdict| {
                if wanted == KEEP { verdict.keep } else { verdict.bad }
            };
            let within: Vec<_> =
                judged.iter().filter(|(verdict, _)| ((chance(verdict) * 5.0) as usize).min(4) == band).collect();
            format!(
                "{:3.0}% of {:4}",
                percent(within.iter().filter(|row| row.1 == wanted).count() as f32, within.len()),
                within.len()
            )
        };
        println!("foreseen {:2}-{:3}%: keep {}, bad {}", band * 20, band * 20 + 20, tally(KEEP), tally(BAD));
    }
    let settings = [2.0, 3.0, 4.0, 6.0].into_iter().flat_map(|cost| [1.0, 2.0, 4.0, 6.0].map(|worth| (cost, worth)));
    for (cost, worth) in settings.chain([(args.cost_of_bad, args.worth_of_overlap)]) {
        folds.iter_mut().for_each(|chooser| (chooser.cost_of_bad, chooser.worth_of_overlap) = (cost, worth));
        let (mut keep, mut bad, mut overlap) = (0.0, 0.0, 0.0);
        for case in cases {
            let utility = |features: &Features| folds[case.repository % FOLDS].judge(features).utility;
            let grade = case.graded.iter().max_by(|a, b| utility(&a.0).total_cmp(&utility(&b.0))).map(|best| best.1);
            keep += f32::from(grade == Some(KEEP));
            bad += f32::from(grade == Some(BAD));
            overlap +=
                case.overlaps.iter().max_by(|a, b| utility(&a.0).total_cmp(&utility(&b.0))).map_or(0.0, |best| best.1);
        }
        let [keep, bad, overlap] = [keep, bad, overlap].map(|sum| percent(sum, cases.len()));
        println!(
            "cost of bad {cost:3}, worth of overlap {worth:3}: keep {keep:.1}%, bad {bad:.1}%, ROUGE-L {overlap:.1}"
        );
    }
}

// What the host and the device both read. layout.go repeats it field for field.

constexpr int threads = 256;  // of every block
constexpr int max_sets = 3;   // training, test and validation rows

// A layer's weights are (lead + in) x out, by rows, where a lead of 1 makes the
// first row the bias. Offsets count floats from the trial's arrays.
struct Layer {
  long long weights, outputs;
  int in, out, lead;
  float slope;  // of the activation below zero
};

struct Set {
  const float* x;
  float* projected;  // the frozen first layer's outputs
  const int* labels;
  long long rows;
};

// A row's loss is log(sum) + gap, and the sums are multiplied so that one
// logarithm serves all rows.
struct Tally {
  double gaps, product;
  int exponent, right;
};

struct Record {
  double loss[max_sets], accuracy[max_sets];
  long long frozen;
};

// Progress is what changes from epoch to epoch, beside the weights and moments.
struct Progress {
  double best_loss;
  int stale, epochs;
  int first_steps, later_steps;  // of Adam, before this epoch
  int frozen, finished;
};

struct Trial {
  const Layer* layers;
  float *weights, *first, *second;  // with Adam's moments
  float *outputs, *gradients;       // of each layer, for one batch
  const int* order;                 // of the training rows, for each epoch of a stretch
  Set sets[max_sets];
  Tally tallies[max_sets];
  double learning_rate;
  int depth, set_count, batch_rows, score_rows;
  int last_epoch, freeze, plateau, reset_adam;
};

struct Correction {
  double first;      // 1 - beta1^t
  double root_scale; // 1 / sqrt(1 - beta2^t)
};

// An epoch is a row of units: its opening, the batches, the held-out rows in
// portions, and its closing. A unit is a row of phases with no order inside each.
// Trials keep in step by counting to the same totals, and skip what they lack.
struct Launch {
  Trial* trials;
  Progress* progress;
  Record* records;  // by epoch of the stretch, then by trial
  const Correction* corrections;
  long long correction_count;  // later steps take the last
  long long from, to;          // units, counted through the stretch
  long long epoch_units;
  int depth, phase;            // a negative phase means all, in one block a trial
};

// A tiled matrix product. Each result is summed in order of k with fused steps,
// as on the processor, so its bits owe nothing to tiles, blocks or the pack.

constexpr int side = 16;  // a block's threads form a square
constexpr int terms = 32;  // of each sum, staged at once
// Rows stay aligned for vector loads, and a warp's stores meet no bank twice.
constexpr int pitch = 4 * side + 4;

struct Staged {
  alignas(16) float a[terms][pitch];
  alignas(16) float b[terms][pitch];
};

// Rows reads a matrix, through an order of rows if there is one, with a lead of
// 0 or 1 columns of ones before it.
struct Rows {
  const float* values;
  const int* order;
  int width, lead;

  __device__ float at(int row, int column) const {
    if (column < lead) return 1.0f;
    return values[(long long)(order ? order[row] : row) * width + (column - lead)];
  }
};

// Product is m x n sums of k terms. In each operand, k counts the columns or the rows.
struct Product {
  Rows a, b;
  bool a_k_is_column, b_k_is_column;
  int m, n, k;
};

// Piece moves extent x terms values of an operand to shared memory through
// registers, so that the next piece is on its way while this one is used.
// Neighbouring threads read neighbouring addresses, whichever way k runs.
template <int extent>
struct Piece {
  static constexpr int share = extent * terms / threads;
  bool k_is_column;
  float held[share];

  __device__ int place(int n) const { return (k_is_column ? threadIdx.x / 8 : threadIdx.x % 32) + n / 4 * 32; }
  __device__ int term(int n) const { return (k_is_column ? threadIdx.x % 8 : threadIdx.x / 32) + n % 4 * 8; }

  __device__ void fetch(const Rows& rows, int first, int count, int first_term, int term_count) {
#pragma unroll
    for (int n = 0; n < share; n++) {
      const int i = first + place(n), k = first_term + term(n);
      held[n] = i < count && k < term_count ? rows.at(k_is_column ? i : k, k_is_column ? k : i) : 0.0f;
    }
  }

  __device__ void stage(float (*to)[pitch]) const {
#pragma unroll
    for (int n = 0; n < share; n++) to[term(n)][place(n)] = held[n];
  }
};

__shared__ Staged staged;

// Each thread has tall x wide sums of a tile. A tile of fewer than tall * side rows leaves some threads only the staging.
template <int tall, int wide, typename Finish>
__device__ __forceinline__ int multiply_by(const Product& p, int tile_rows, int tile, const Finish& finish) {
  constexpr int tile_columns = wide * side;
  const int across = (p.n + tile_columns - 1) / tile_columns, count = across * ((p.m + tile_rows - 1) / tile_rows);
  const int row = threadIdx.x / side * tall, column = threadIdx.x % side * wide;
  for (; tile < count; tile += gridDim.x) {
    const int top = tile / across * tile_rows, left = tile % across * tile_columns;
    const int bottom = tall > 1 ? p.m : min(p.m, top + tile_rows);
    const int right = wide > 1 ? p.n : min(p.n, left + tile_columns);
    float sums[tall][wide] = {};
    Piece<(tall > 1 ? tall : 2) * side> a = {p.a_k_is_column};  // a piece spans at least a warp
    Piece<(wide > 1 ? wide : 2) * side> b = {p.b_k_is_column};
#pragma unroll 1
    for (int first = -terms; first < p.k; first += terms) {
      if (first >= 0) {
        __syncthreads();  // the last piece has been used
        a.stage(staged.a);
        b.stage(staged.b);
        __syncthreads();
      }
      if (first + terms < p.k) {
        a.fetch(p.a, top, bottom, first + terms, p.k);
        b.fetch(p.b, left, right, first + terms, p.k);
      }
      const int staged_terms = first < 0 || top + row >= bottom ? 0 : min(terms, p.k - first);
#pragma unroll 2
      for (int t = 0; t < staged_terms; t++) {
#pragma unroll
        for (int i = 0; i < tall; i++) {
#pragma unroll
          for (int j = 0; j < wide; j++) sums[i][j] = fmaf(staged.a[t][row + i], staged.b[t][column + j], sums[i][j]);
        }
      }
    }
    const auto destination = finish();
#pragma unroll
    for (int i = 0; i < tall; i++) {
      if (top + row + i < bottom) destination.put((long long)(top + row + i) * p.n + left + column, p.n - left - column, sums[i]);
    }
  }
  return tile - count;
}

// multiply deals a product's tiles to a trial's blocks in turn. It takes this
// block's first tile, and returns its first in a product that follows. Tiles
// are small if there are blocks enough for them.
//
// finish returns where the sums go. It is
// called late, since what it loads would not fit in registers beside the operands.
template <typename Finish>
__device__ __forceinline__ int multiply(const Product& p, int tile, const Finish& finish) {
  const auto has_blocks_for = [&](int rows, int columns) {
    return gridDim.x > 1 && (long long)((p.m + rows - 1) / rows) * ((p.n + columns - 1) / columns) <= gridDim.x;
  };
  if (has_blocks_for(side, side)) return multiply_by<1, 1>(p, has_blocks_for(side / 2, side) ? side / 2 : side, tile, finish);
  if (has_blocks_for(2 * side, 2 * side)) return multiply_by<2, 2>(p, 2 * side, tile, finish);
  return p.n > 2 * side ? multiply_by<4, 4>(p, 4 * side, tile, finish) : multiply_by<4, 2>(p, 4 * side, tile, finish);
}

package org.scalims.common.csv;

import java.util.Arrays;

/** A column's cells, end to end: millions of strings would take several times the file's size. */
final class Cells {
  private final StringBuilder text = new StringBuilder();
  private int[] ends = new int[16];
  private int size;

  void add(String cell) {
    if (size == ends.length) {
      ends = Arrays.copyOf(ends, size * 2);
    }
    ends[size++] = text.append(cell).length();
  }

  String get(int row) {
    return text.substring(row == 0 ? 0 : ends[row - 1], ends[row]);
  }
}

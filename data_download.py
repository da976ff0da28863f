"""python data_download.py [mnist] [emnist-letters] [emnist-balanced] [emnist-digits]"""

from numpy_sobel_mlp.command import run
from numpy_sobel_mlp.data.download import main

if __name__ == "__main__":
    run(main)
